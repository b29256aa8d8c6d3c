/* The text of `cargo bench`, from libtest or Criterion. divan.c reads a third kind.
 *
 *     test parse ... bench:   1,204.50 ns/iter (+/- 31) = 812 MB/s
 *     parse                   time:   [1.1980 µs 1.2045 µs 1.2131 µs]
 *                             thrpt:  [805.31 MiB/s 811.02 MiB/s 815.44 MiB/s]
 */
#include "runner/formats/readers.h"

typedef struct {
    Sheet *sheet;
    Facts *parameters;    /* the target being run, where standard error is there to name it */
    const char *previous; /* the last line with text, which is where Criterion puts a long name */
    const char *started;  /* the test being run; it may print between its name and figures */
    bool timed;           /* the previous line was a time, to which a throughput belongs */
} Reader;

static char *next_word(char **line)
{
    return strtok_r(NULL, " \t[]", line);
}

static void begin(Reader *reader, const char *name)
{
    sheet_begin(reader->sheet, (Case){name, reader->parameters, .origin = ORIGIN_UNIQUE});
}

static void add_quantity(Reader *reader, char **line, Role role)
{
    const char *number = next_word(line), *unit = next_word(line);
    const char *name = role == ROLE_DERIVED ? "throughput" : "time";
    sheet_add(reader->sheet, (Measure){name, unit ? unit : "", role}, scan_grouped_number(number));
}

static void read_libtest(Reader *reader, char *figures)
{
    char *throughput = strstr(figures, " = ");
    begin(reader, g_steal_pointer(&reader->started));
    if (throughput)
        *throughput = '\0';
    add_quantity(reader, &figures, ROLE_TOTAL);
    if (throughput)
        add_quantity(reader, &(char *){throughput + strlen(" = ")}, ROLE_DERIVED);
}

/* Reads the middle one of three numbers, each of which has a unit. */
static void add_estimate(Reader *reader, char *interval, Role role)
{
    next_word(&interval);
    next_word(&interval);
    add_quantity(reader, &interval, role);
}

/* If the line ends in "label [low estimate high]", cuts it at the label and returns the interval.
 * Criterion's changes, which are in percent, do not count. */
static char *cut_interval(char *line, const char *label)
{
    char *found = g_strrstr(line, label);
    if (!found)
        return NULL;
    char *interval = found + strlen(label);
    interval += strspn(interval, " \t");
    guint spaces = 0;
    for (const char *c = interval; *c; c++)
        spaces += *c == ' ' && c[1] != ' ';
    if (*interval != '[' || spaces < 5 || !g_str_has_suffix(line, "]") || strchr(interval, '%'))
        return NULL;
    *found = '\0';
    return interval;
}

/* "Running benches/parse.rs (target/release/deps/parse-f36c88332bd25d23)" */
static void read_target(Reader *reader, const char *line)
{
    const char *name = strrchr(line, '/') + 1, *hash = strrchr(name, '-');
    if (hash)
        facts_printf(reader->parameters, "target", "%.*s", (int)MIN(hash - name, 255), name);
}

/* What follows libtest's "bench:", before which the test may have printed something; or NULL. */
static char *find_figures(char *line)
{
    char *label = g_strrstr(line, "bench:");
    return label && (label == line || strstr(label, "/iter")) ? label + strlen("bench:") : NULL;
}

static void read_test(Reader *reader, char *name, char *dots)
{
    char *outcome = g_strchug(dots + strlen(" ..."));
    *dots = '\0';
    reader->started = g_strchomp(name);
    char *figures = find_figures(outcome);
    if (figures) {
        read_libtest(reader, figures);
    } else if (g_str_has_prefix(outcome, "FAILED")) {
        begin(reader, g_steal_pointer(&reader->started));
        sheet_omit(reader->sheet, "failed", NULL);
    }
}

static void read_line(Reader *reader, char *line)
{
    bool follows_time = reader->timed;
    reader->timed = false;
    char *found;
    if ((found = cut_interval(line, "time:"))) {
        begin(reader, *g_strchomp(line) ? line : reader->previous);
        add_estimate(reader, found, ROLE_TOTAL);
        reader->timed = true;
    } else if (follows_time && (found = cut_interval(line, "thrpt:"))) {
        add_estimate(reader, found, ROLE_DERIVED);
    } else if (g_str_has_prefix(line, "test ") && (found = strstr(line + 5, " ..."))) {
        read_test(reader, line + strlen("test "), found);
    } else if (reader->started && (found = find_figures(line))) {
        read_libtest(reader, found);
    } else if (strstr(line, " ns/iter") || g_str_has_prefix(line, "Instructions: ")) {
        sheet_pass_over(reader->sheet, line); /* the second is how iai starts a result */
    } else if (g_str_has_prefix(line, "Running ") && strstr(line, "/deps/")) {
        read_target(reader, line);
    } else {
        reader->previous = line;
    }
}

bool read_cargo(char *text, Sheet *sheet, GError **error)
{
    g_autofree char *tree = strstr(text, "│") ? g_strdup(text) : NULL;
    g_autoptr(Facts) parameters = facts_new();
    Reader reader = {sheet, parameters, ""};
    for (char *line; !sheet_full(sheet) && (line = scan_line(&text));) {
        line += strspn(line, ".");
        if (*line)
            read_line(&reader, line);
    }
    return !tree || read_divan(tree, sheet, error);
}
