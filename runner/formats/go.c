/* The text of `go test -bench`. A name keeps its "-8": that is GOMAXPROCS, which makes it another
 * case, and it cannot be told from a name that ends in a number. */
#include "runner/formats/readers.h"
#include "util/list.h"
#include "util/text.h"

#define VALUE "(?:[-+]?[\\d.]\\S*|NaN|[-+]?Inf)"
#define FIGURES "^\\s*\\d+\\s+" VALUE "\\s+\\S"
#define TIMED "(?:(?<!\\S)\\d+\\s+|(?<!\\d)\\d+\\t *)" VALUE " +ns/op"
#define DIRECTION "(?m)^\\h*Unit\\h+(\\S++).*better=(higher|lower)"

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
    GRegex *figures, *timed;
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
    GHashTable *directions = table_by_text(NULL);
    g_autoptr(GRegex) direction = g_regex_new(DIRECTION, G_REGEX_RAW, 0, NULL);
    FOR_EACH_MATCH (match, direction, text) {
        g_autofree char *better = g_match_info_fetch(match, 2);
        g_hash_table_insert(directions, g_match_info_fetch(match, 1),
                            GINT_TO_POINTER(strv_find(better_names, better)));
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

/* Where an iteration count and then values with their units begin, or NULL. The benchmark's own
 * output may come first. They have to start with a time, unless they come right after the name. */
static char *find_figures(const Reader *reader, char *text, bool named)
{
    g_autoptr(GMatchInfo) match = regex_search(reader->timed, text);
    int start;
    if (g_match_info_matches(match) && g_match_info_fetch_pos(match, 0, &start, NULL))
        return text + start;
    return named && g_regex_match(reader->figures, text, 0, NULL) ? text : NULL;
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

/* At the start of a line, or after other output if Go's tab follows it. NULL if there is none. */
static char *find_name(char *line)
{
    char *name = strstr(line, "Benchmark");
    if (!name || !is_name(name))
        return NULL;
    const char *end = name + strcspn(name, " \t");
    return name == line || end[strspn(end, " ")] == '\t' ? name : NULL;
}

static void read_rest(Reader *reader, char *text, bool named)
{
    char *figures = find_figures(reader, text, named);
    if (figures && reader->started)
        read_figures(reader, figures);
    else if (strstr(text, " ns/op"))
        sheet_pass_over(reader->sheet, text);
}

static void read_outcome(Reader *reader, char *outcome, const char *verb)
{
    char *name = outcome + strlen("--- FAIL: ");
    reader->started = NULL;
    if (is_name(name)) {
        begin(reader, next_word(&name));
        sheet_omit(reader->sheet, verb, NULL);
    }
}

static void read_line(Reader *reader, char *line)
{
    char *found;
    if (g_str_has_prefix(line, "pkg:")) {
        reader->package = g_strchug(line + strlen("pkg:"));
    } else if ((found = strstr(line, "--- FAIL: "))) {
        read_outcome(reader, found, "failed");
    } else if ((found = strstr(line, "--- SKIP: "))) {
        read_outcome(reader, found, "was skipped");
    } else if ((found = find_name(line))) {
        char *end = found + strcspn(found, " \t"), *rest = end + (*end != '\0');
        *end = '\0';
        reader->started = found;
        read_rest(reader, rest, true);
    } else {
        read_rest(reader, line, false);
    }
}

bool read_go(char *text, Sheet *sheet, GError **error G_GNUC_UNUSED)
{
    g_autoptr(GHashTable) directions = find_directions(text);
    g_autoptr(GRegex) figures = g_regex_new(FIGURES, G_REGEX_RAW, 0, NULL);
    g_autoptr(GRegex) timed = g_regex_new(TIMED, G_REGEX_RAW, 0, NULL);
    Reader reader = {sheet, directions, figures, timed, ""};
    for (char *line; !sheet_full(sheet) && (line = scan_line(&text));)
        read_line(&reader, line);
    return true;
}
