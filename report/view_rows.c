/* The rows of a report's table of metrics. */
#include "report/view.h"

#include "gate/verdict/parts.h"
#include "report/figures.h"
#include "report/names.h"
#include "util/list.h"
#include "util/text.h"

#include <math.h>

/* What is timed only once, such as a build, is noisy. It is notable if it takes this many times as
 * long, plus a second. */
#define NOTABLE_RATIO 1.25

static void row_free(void *data)
{
    Row *row = data;
    g_ptr_array_unref(row->parts);
    g_free(row->name);
    FOR_EACH_SIDE (side)
        g_free(row->value[side]);
    g_free(row->change);
    g_free(row->interval);
    g_free(row->spread);
    g_free(row->pairs);
    g_free(row->verdict);
    g_free(row->remark);
    g_free(row->cause);
    g_free(row);
}

static char *change_of(const Metric *metric)
{
    double difference = isnan(metric->difference) && !isnan(metric->absolute_threshold)
                            ? metric->value[SIDE_HEAD] - metric->value[SIDE_BASE]
                            : metric->difference;
    if (isnan(difference))
        return figure_change(metric->change);
    g_autofree char *figure = figure_quantity(difference, metric->unit);
    return g_strconcat(difference > 0 ? "+" : "", figure, NULL);
}

static bool moved(const Metric *metric)
{
    return metric->verdict != VERDICT_UNCHANGED && metric->verdict != VERDICT_INCONCLUSIVE;
}

static bool under_threshold(const Metric *metric)
{
    return metric->verdict == VERDICT_UNCHANGED && metric->under_threshold && metric->note;
}

/* It looks like a gain, which these pairs could not show for certain. */
static bool may_be_gain(const Metric *metric)
{
    return metric->verdict == VERDICT_UNCHANGED && metric_worsening(metric) < 0 &&
           metric_worsening(metric) <= -metric->threshold;
}

static char *verdict_of(const Metric *metric)
{
    if (metric->beyond_limit && metric_fails(metric) && !metric_moved(metric))
        return g_strdup("beyond limit");
    if (metric->unverified)
        return g_strconcat(verdict_names[metric->verdict], ", unverified", NULL);
    if (metric->gated && may_be_gain(metric))
        return g_strdup(metric_is_time(metric) ? "no slower" : "no worse");
    if (metric->gated)
        return g_strdup(under_threshold(metric) ? metric->note : verdict_names[metric->verdict]);
    const char *word = metric->verdict == VERDICT_REGRESSION    ? "worse"
                       : metric->verdict == VERDICT_IMPROVEMENT ? "better"
                                                                : verdict_names[metric->verdict];
    return moved(metric) ? g_strconcat(word, ", not gated", NULL) : g_strdup("not gated");
}

static void add_derived(GString *remark, const GPtrArray *derived)
{
    FOR_EACH (const Metric, metric, derived) {
        g_autofree char *base = figure_quantity(metric->value[SIDE_BASE], metric->unit);
        g_autofree char *head = figure_quantity(metric->value[SIDE_HEAD], metric->unit);
        text_add(remark, "; ", "%s%s%s%s%s", *metric->unit ? "" : metric_measure(metric),
                 *metric->unit ? "" : " ", base, *base && *head ? " → " : "", head);
    }
}

static void add_broken_rules(GString *remark, const Metric *metric)
{
    g_autofree char *absolute = figure_quantity(metric->absolute_threshold, metric->unit);
    g_autofree char *limit = figure_quantity(metric->limit, metric->unit);
    bool regressed = metric->verdict == VERDICT_REGRESSION && metric_moved(metric);
    if (regressed && *absolute)
        text_add(remark, "; ", "the threshold is %s", absolute);
    else if (regressed && isfinite(metric->threshold))
        text_add(remark, "; ", "the threshold is %.4g%%", 100 * metric->threshold);
    if (*limit && (metric->beyond_limit || metric->verdict == VERDICT_INCONCLUSIVE))
        text_add(remark, "; ", "the limit is %s", limit);
}

static void add_time_added(GString *remark, double seconds)
{
    g_autofree char *time = figure_quantity(fabs(seconds), UNIT_SECONDS);
    text_add(remark, "; ", "%s %s", seconds < 0 ? "saves" : "adds", time);
}

static char *remark_of(const Metric *metric, const GPtrArray *derived)
{
    GString *remark = g_string_new(under_threshold(metric) ? NULL : metric->note);
    g_autofree char *worst =
        figure_change(metric->better == BETTER_HIGHER ? metric->low : metric->high);
    g_autofree char *share = figure_share(metric->share);
    if (metric->gated && metric->verdict == VERDICT_INCONCLUSIVE && *worst)
        text_add(remark, "; ", "a change of %s is still possible", worst);
    if (metric->gated)
        add_broken_rules(remark, metric);
    if (metric->source == SOURCE_KERNEL && moved(metric))
        add_time_added(remark, parts_time_added(metric));
    if (*share && metric->share > 0)
        text_add(remark, "; ", "%s of the total", share);
    add_derived(remark, derived);
    FOR_EACH (const Fact, fact, metric->facts[SIDE_HEAD]) {
        const char *before = facts_get(metric->facts[SIDE_BASE], fact->name);
        if (before && !g_str_equal(before, fact->value))
            text_add(remark, "; ", "%s %s → %s", fact->name, before, fact->value);
    }
    return g_string_free(remark, FALSE);
}

static char *cause_of(const Metric *metric)
{
    GString *text = g_string_new(metric->cause);
    if (metric->unverified)
        text_add(text, " ",
                 "Unverified: %s, and no output check shows that the results are the same.",
                 metric->unverified);
    return g_string_free(text, FALSE);
}

static Row *row_new(const Metric *metric, const GPtrArray *derived)
{
    Row *row = g_new0(Row, 1);
    row->metric = metric;
    row->parts = g_ptr_array_new();
    FOR_EACH_SIDE (side)
        row->value[side] = figure_quantity(metric->value[side], metric->unit);
    row->change = change_of(metric);
    row->interval = figure_interval(metric->low, metric->high);
    row->spread = figure_share(fmax(metric->spread[SIDE_BASE], metric->spread[SIDE_HEAD]));
    row->pairs = metric->pairs > 1 ? g_strdup_printf("%d", (int)metric->pairs) : g_strdup("");
    row->verdict = verdict_of(metric);
    row->remark = remark_of(metric, derived);
    row->cause = cause_of(metric);
    return row;
}

static int rank_of(const Metric *metric)
{
    static const int ranks[] = {
        [VERDICT_REGRESSION] = 0, [VERDICT_REMOVED] = 1,     [VERDICT_INCONCLUSIVE] = 2,
        [VERDICT_ACCEPTED] = 3,   [VERDICT_IMPROVEMENT] = 4, [VERDICT_NEW] = 5,
        [VERDICT_UNCHANGED] = 6,
    };
    return metric->gated ? ranks[metric->verdict] : moved(metric) ? 7 : 8;
}

/* A kernel weighs the time that it added. A change from zero has no ratio, and is larger than any.
 * Quiet ungated rows keep their order. */
static double weight_of(const Metric *metric)
{
    if (!metric->gated && !moved(metric))
        return 0;
    if (metric->source == SOURCE_KERNEL && moved(metric))
        return fabs(parts_time_added(metric));
    if (isnan(metric->change))
        return moved(metric) ? INFINITY : 0;
    return moved(metric) ? fabs(metric->change) : metric_worsening(metric);
}

/* Of rows with one verdict, totals come first, then their parts, and kernels last. */
static int depth_of(const Row *row)
{
    return row->metric->source == SOURCE_KERNEL ? 2 : row->whole != NULL;
}

static int worst_first(const void *first, const void *second)
{
    const Row *a = *(Row *const *)first, *b = *(Row *const *)second;
    int by_rank = rank_of(a->metric) - rank_of(b->metric), by_depth = depth_of(a) - depth_of(b);
    return by_rank    ? by_rank
           : by_depth ? by_depth
                      : ORDER(weight_of(b->metric), weight_of(a->metric));
}

static int most_to_blame_first(const void *first, const void *second)
{
    const Row *a = *(Row *const *)first, *b = *(Row *const *)second;
    int order = ORDER(parts_time_added(b->metric), parts_time_added(a->metric));
    return a->whole->metric->change < 0 ? -order : order;
}

/* Gives each row its name, its whole and its parts. */
static void relate(const GPtrArray *rows, const GPtrArray *metrics)
{
    g_autoptr(GHashTable) wholes = parts_index(metrics);
    g_autoptr(GHashTable) names = names_index(metrics);
    g_autoptr(GHashTable) by_metric = g_hash_table_new(NULL, NULL);
    FOR_EACH (Row, row, rows)
        g_hash_table_insert(by_metric, (Metric *)row->metric, row);
    FOR_EACH (Row, row, rows) {
        row->name = g_strdup(g_hash_table_lookup(names, row->metric));
        row->whole = g_hash_table_lookup(by_metric, g_hash_table_lookup(wholes, row->metric));
        if (row->whole)
            g_ptr_array_add(row->whole->parts, row);
    }
    FOR_EACH (Row, row, rows)
        g_ptr_array_sort(row->parts, most_to_blame_first);
}

/* From each case to its derived metrics. */
static GHashTable *gather_derived(const GPtrArray *metrics)
{
    GHashTable *by_case = table_by_text((GDestroyNotify)g_ptr_array_unref);
    FOR_EACH (Metric, metric, metrics) {
        if (!metric->derived)
            continue;
        g_autofree char *key = metric_owner(metric);
        if (!g_hash_table_contains(by_case, key))
            g_hash_table_insert(by_case, g_strdup(key), g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(by_case, key), metric);
    }
    return by_case;
}

GPtrArray *view_rows(const Comparison *comparison)
{
    GPtrArray *rows = g_ptr_array_new_with_free_func(row_free);
    g_autoptr(GHashTable) derived = gather_derived(comparison->metrics);
    FOR_EACH (const Metric, metric, comparison->metrics) {
        if (metric->derived)
            continue;
        g_autofree char *key = metric_owner(metric);
        /* Derived figures stand under their case's first row, other than wall time and the like. */
        bool takes_derived = metric->source != SOURCE_PROCESS;
        Row *row = row_new(metric, takes_derived ? g_hash_table_lookup(derived, key) : NULL);
        row->unjudged = comparison->measure_only;
        g_ptr_array_add(rows, row);
        if (takes_derived)
            g_hash_table_remove(derived, key);
    }
    relate(rows, comparison->metrics);
    g_ptr_array_sort(rows, worst_first);
    return rows;
}

bool row_notable(const Row *row)
{
    const Metric *metric = row->metric;
    if (metric->gated)
        return metric->verdict != VERDICT_UNCHANGED;
    if (metric_is_one_timing(metric))
        return metric->value[SIDE_HEAD] > NOTABLE_RATIO * metric->value[SIDE_BASE] + 1;
    if (metric_is_sporadic(metric)) /* as an autotuner's picks are */
        return false;
    if (row->whole && row->whole->metric->source == SOURCE_HARNESS && !moved(row->whole->metric))
        return false; /* a case's kernels only explain it */
    return moved(metric) && (row->unjudged || (metric->source != SOURCE_PROCESS &&
                                               metric->source != SOURCE_HARNESS));
}
