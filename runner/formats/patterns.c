/* The entries of `metrics:` that have a pattern.
 *
 * Each match is a result, as a record is, unless the program draws over its line to show progress.
 * Without a `name` there is one case, and a log may well give its figure so far on line after line.
 * Then the last counts. */
#include "runner/formats/readers.h"
#include "util/list.h"

#define MOST_CASES 100000

/* A case's latest match, which a later one may yet replace. */
typedef struct {
    char *name, *unit, *text;
    double number;
    bool redrawn;
} Latest;

typedef struct {
    Sheet *sheet;
    const MetricSource *source;
    bool repeated;
    GPtrArray *cases; /* of Latest, in the order of their first matches */
    GHashTable *by_name;
    bool passed_over;
    const char *line_end; /* of the latest match */
} Reader;

static void latest_free(void *data)
{
    Latest *latest = data;
    g_free(latest->name);
    g_free(latest->unit);
    g_free(latest->text);
    g_free(latest);
}

static void add_row(const Reader *reader, const Latest *latest)
{
    sheet_begin(reader->sheet,
                (Case){latest->name, .origin = reader->repeated ? 0 : ORIGIN_UNIQUE});
    sheet_add_declared(reader->sheet, reader->source, latest->unit, latest->text, latest->number);
}

/* One line may be read twice, from a stream and from `results`. */
static void replace(Reader *reader, const Latest *earlier, const Match *match)
{
    bool same = g_str_equal(earlier->text, match->value) && !g_strcmp0(earlier->unit, match->unit);
    if (earlier->redrawn || (same && !reader->repeated))
        return;
    if (match->name || reader->repeated)
        add_row(reader, earlier);
    else
        reader->passed_over = true;
}

static bool is_redrawn(Reader *reader, const Match *match)
{
    const char *at = match->text + match->at;
    if (!reader->line_end || reader->line_end < at)
        reader->line_end = at + strcspn(at, "\r\n");
    return *reader->line_end == '\r';
}

static bool keep_match(const Match *match, void *data, GError **error)
{
    Reader *reader = data;
    if (!match_is_whole(match, error))
        return false;
    const char *name = match->name ? match->name : "";
    Latest *latest = g_hash_table_lookup(reader->by_name, name);
    if (latest) {
        replace(reader, latest, match);
    } else {
        latest = g_memdup2(&(Latest){g_strdup(name)}, sizeof *latest);
        g_ptr_array_add(reader->cases, latest);
        g_hash_table_insert(reader->by_name, latest->name, latest);
    }
    g_free(latest->unit);
    g_free(latest->text);
    *latest = (Latest){latest->name, g_strdup(match->unit), g_strdup(match->value), match->number,
                       is_redrawn(reader, match)};
    return reader->cases->len <= MOST_CASES ||
           fail(error, "there are more than the limit of %d names", MOST_CASES);
}

/* Adds the metric's name to `found` if its pattern matches. */
static bool read_metric(const char *text, const MetricSource *source, Sheet *sheet, GStrv *found,
                        GError **error)
{
    g_autoptr(GPtrArray) cases = g_ptr_array_new_with_free_func(latest_free);
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    Reader reader = {sheet, source, sheet_output(sheet)->benchmark->repeated, cases, by_name};
    if (!scan_pattern(text, source->pattern, source->unit, keep_match, &reader, error))
        return fail_within(error, "metric `%s`: ", source->name);
    FOR_EACH (const Latest, latest, cases)
        add_row(&reader, latest);
    if (reader.passed_over)
        sheet_remark(sheet, "",
                     "only the last match of `%s` was read; capture a `name`, write `repeated: "
                     "true`, or narrow the pattern",
                     source->name);
    if (cases->len > 0)
        strv_add(found, source->name);
    return true;
}

bool read_patterns(char *text, Sheet *sheet, GError **error)
{
    const HarnessOutput *output = sheet_output(sheet);
    g_auto(GStrv) found = NULL;
    FOR_EACH (const MetricSource, source, output->benchmark->metrics) {
        if (!source->pattern || strv_has(found, source->name))
            continue;
        if (!read_metric(text, source, sheet, &found, error))
            return false;
        if (!strv_has(found, source->name) && output->start_log) {
            if (!read_metric(output->start_log, source, sheet, &found, error))
                return false;
            *output->from_start_log |= strv_has(found, source->name);
        }
        if (!strv_has(found, source->name) && metric_source_expected(source, output->side))
            return fail(error, "the pattern of `%s` matches nothing", source->name);
    }
    return true;
}
