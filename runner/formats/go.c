/* The text of `go test -bench`. A name keeps its "-8": that is GOMAXPROCS, which makes it another
 * case, and it cannot be told from a name that ends in a number. */
#include "runner/formats/readers.h"

static const Measure standard[] = {
    {"time", "ns/op"},
    {"time", "sec/op"},
    {"allocated", "B/op", .rounding = 1}, /* a mean, cut to whole bytes */
    {"allocations", "allocs/op"},
    {"throughput", "MB/s", ROLE_DERIVED},
    {"throughput", "B/s", ROLE_DERIVED},
};

typedef struct {
    Sheet *sheet;
    GHashTable *directions; /* Better by unit */
    const char *package;
    const char *started; /* the benchmark being run, whose output may come before its figures */
} Reader;

static char *next_word(char **line)
{
    return strtok_r(NULL, " \t", line);
}

/* "Unit rows/op better=higher" holds for the whole file, wherever it stands. */
static GHashTable *find_directions(const char *text)
{
    GHashTable *directions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree char *copy = g_strdup(text);
    for (char *rest = copy, *line; (line = scan_line(&rest));) {
        if (g_strcmp0(next_word(&line), "Unit") != 0)
            continue;
        const char *unit = next_word(&line);
        Better better = strstr(line, "better=higher")  ? BETTER_HIGHER
                        : strstr(line, "better=lower") ? BETTER_LOWER
                                                       : BETTER_UNKNOWN;
        if (better != BETTER_UNKNOWN)
            g_hash_table_insert(directions, g_strdup(unit), GUINT_TO_POINTER(better));
    }
    return directions;
}

static Measure measure_of(const Reader *reader, const char *unit)
{
    for (size_t i = 0; i < G_N_ELEMENTS(standard); i++) {
        if (g_str_equal(unit, standard[i].unit))
            return standard[i];
    }
    return (Measure){unit, unit, ROLE_SHOWN,
                     GPOINTER_TO_UINT(g_hash_table_lookup(reader->directions, unit))};
}

static void begin(const Reader *reader, const char *name)
{
    g_autofree char *whole = g_strconcat(reader->package, *reader->package ? "/" : "", name, NULL);
    sheet_begin(reader->sheet, (Case){whole});
}

/* Whether the text is an iteration count and then values with their units. On a line that is not
 * `named`, it may be the benchmark's own output, so there it also needs " ns/op". */
static bool is_figures(const char *text, bool named)
{
    text += strspn(text, " \t");
    size_t digits = strspn(text, "0123456789");
    char *unit;
    g_ascii_strtod(text + digits, &unit);
    return digits > 0 && g_ascii_isspace(text[digits]) && unit > text + digits &&
           (named ? g_ascii_isspace(*unit) || strstr(unit, "/op") : strstr(unit, " ns/op") != NULL);
}

static void read_figures(Reader *reader, char *figures)
{
    begin(reader, g_steal_pointer(&reader->started));
    if (scan_number(next_word(&figures)) == 0)
        sheet_omit(reader->sheet, "ran no iterations", NULL);
    for (const char *value, *unit; (value = next_word(&figures)) && (unit = next_word(&figures));)
        sheet_add(reader->sheet, measure_of(reader, unit), scan_number(value));
}

static bool is_name(const char *text)
{
    return g_str_has_prefix(text, "Benchmark") && !g_ascii_islower(text[strlen("Benchmark")]);
}

static void read_line(Reader *reader, char *line)
{
    bool failed = g_str_has_prefix(line, "--- FAIL: ");
    if (g_str_has_prefix(line, "pkg:")) {
        reader->package = g_strchug(line + strlen("pkg:"));
    } else if (failed || g_str_has_prefix(line, "--- SKIP: ")) {
        line += strlen("--- FAIL: ");
        reader->started = NULL;
        if (is_name(line)) {
            begin(reader, next_word(&line));
            sheet_omit(reader->sheet, failed ? "failed" : "was skipped", NULL);
        }
    } else if (is_name(line)) {
        reader->started = next_word(&line);
        if (is_figures(line, true))
            read_figures(reader, line);
    } else if (reader->started && is_figures(line, false)) {
        read_figures(reader, line);
    }
}

bool read_go(char *text, Sheet *sheet, GError **error G_GNUC_UNUSED)
{
    g_autoptr(GHashTable) directions = find_directions(text);
    Reader reader = {sheet, directions, ""};
    for (char *line; !sheet_full(sheet) && (line = scan_line(&text));)
        read_line(&reader, line);
    return true;
}
