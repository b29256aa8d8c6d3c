/* The entries of `metrics:` that have a pattern. Programs redraw their progress, so of the matches
 * for one case the last counts. */
#include "runner/formats/readers.h"
#include "util/list.h"

#define MOST_CASES 100000

typedef struct {
    char *name, *unit;
    double value;
} Latest;

typedef struct {
    GPtrArray *cases; /* of Latest, in the order of their first matches */
    GHashTable *by_name;
} Matches;

static void latest_free(void *data)
{
    Latest *latest = data;
    g_free(latest->name);
    g_free(latest->unit);
    g_free(latest);
}

static bool keep_match(const Match *match, void *data, GError **error)
{
    Matches *matches = data;
    const char *name = match->name ? match->name : "";
    Latest *latest = g_hash_table_lookup(matches->by_name, name);
    if (!latest) {
        latest = g_memdup2(&(Latest){g_strdup(name)}, sizeof *latest);
        g_ptr_array_add(matches->cases, latest);
        g_hash_table_insert(matches->by_name, latest->name, latest);
    }
    g_free(latest->unit);
    latest->unit = g_strdup(match->unit);
    latest->value = scan_grouped_number(match->value);
    return matches->cases->len <= MOST_CASES ||
           fail(error, "there are more than the limit of %d names", MOST_CASES);
}

/* Adds the metric's name to `found` if its pattern matches. */
static bool read_metric(const char *text, const MetricSource *source, Sheet *sheet, GStrv *found,
                        GError **error)
{
    g_autoptr(GPtrArray) cases = g_ptr_array_new_with_free_func(latest_free);
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    if (!scan_pattern(text, source->pattern, keep_match, &(Matches){cases, by_name}, error))
        return fail_within(error, "metric `%s`: ", source->name);
    FOR_EACH (const Latest, latest, cases) {
        sheet_begin(sheet, (Case){latest->name, .origin = ORIGIN_UNIQUE});
        sheet_add_declared(sheet, source, latest->unit, latest->value);
    }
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
        if (!strv_has(found, source->name) && metric_source_expected(source, output->side))
            return fail(error, "the pattern of `%s` matches nothing", source->name);
    }
    return true;
}
