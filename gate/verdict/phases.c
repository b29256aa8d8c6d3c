#include "gate/verdict/phases.h"

#include "util/list.h"

#include <math.h>

/* A stray is a phase that every process of one side has, and none of the other. Named phases have
 * the row for their table. */
static char *table_of_stray(const void *item)
{
    const Metric *metric = item;
    bool stray = metric->source == SOURCE_PHASE && metric->proposed == ROLE_TOTAL &&
                 metric_count(metric, SIDE_BASE) + metric_count(metric, SIDE_HEAD) > 0 &&
                 !metric_is_paired(metric) && !metric_is_sporadic(metric);
    return stray ? metric_owner(metric) : NULL;
}

static void join(Metric *found, const Metric *lost)
{
    for (guint pair = 0; pair < found->samples.first->len; pair++)
        *metric_sample(found, SIDE_BASE, pair) = *metric_sample(lost, SIDE_BASE, pair);
    metric_set_note(found, "on base it is `%s`", metric_measure(lost));
}

static void match_strays(GPtrArray *metrics, const GPtrArray *strays, const char *row)
{
    g_autofree char *table = metric_owner(strays->pdata[0]);
    g_autoptr(GPtrArray) lost = g_ptr_array_new(), found = g_ptr_array_new();
    FOR_EACH (Metric, stray, strays)
        g_ptr_array_add(metric_count(stray, SIDE_BASE) ? lost : found, stray);
    for (guint i = 0; i < lost->len; i++) {
        Metric *metric = lost->pdata[i];
        if (lost->len == found->len && !g_str_equal(table, row)) {
            join(found->pdata[i], metric);
            g_ptr_array_remove(metrics, metric);
        } else if (found->len) {
            metric->optional = false;
            metric_set_note(metric, "if it was renamed, say so under `aliases:`");
        } else if (metric->optional) {
            metric->optional = false;
            metric->incomparable = true;
            metric_set_note(metric, "head does not print it");
        }
    }
}

void phases_match_renamed(GPtrArray *metrics, const char *row)
{
    g_autoptr(GPtrArray) tables = list_group(metrics, table_of_stray);
    FOR_EACH (const GPtrArray, strays, tables)
        match_strays(metrics, strays, row);
}

void phases_set_shares(GPtrArray *metrics)
{
    double wall = NAN, total = NAN;
    FOR_EACH (const Metric, metric, metrics) {
        const char *measure = metric_measure(metric);
        if (metric->source == SOURCE_PROCESS && g_str_equal(measure, "wall"))
            wall = metric->value[SIDE_HEAD];
        if (metric->source == SOURCE_PHASE && g_ascii_strcasecmp(measure, "total") == 0)
            total = fmax(total, metric->value[SIDE_HEAD]);
    }
    FOR_EACH (Metric, metric, metrics) {
        if (metric->source == SOURCE_PHASE)
            metric->share = metric->value[SIDE_HEAD] / (isnan(total) ? wall : total);
    }
}
