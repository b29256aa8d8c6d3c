#include "gate/verdict/repetitions.h"

#include "util/list.h"

#include <math.h>

/* No measure holds a colon, so no reading has this of its own. */
#define SUFFIX ":mean:"

Reading *repetitions_mean(const Reading *reading)
{
    if (!(reading->mean > 0))
        return NULL;
    Reading *mean = record_copy(reading);
    g_free(mean->measure);
    mean->measure = g_strconcat(reading->measure, SUFFIX, NULL);
    mean->value = reading->mean;
    mean->mean = 0;
    return mean;
}

/* From each mean to its median. */
static GHashTable *find_medians(const GPtrArray *metrics)
{
    g_autoptr(GHashTable) by_id = g_hash_table_new(g_str_hash, g_str_equal);
    GHashTable *medians = g_hash_table_new(NULL, NULL);
    FOR_EACH (Metric, metric, metrics) {
        g_hash_table_insert(by_id, metric->id, metric);
        g_autofree char *id = g_str_has_suffix(metric->id, SUFFIX)
                                  ? g_strndup(metric->id, strlen(metric->id) - strlen(SUFFIX))
                                  : NULL;
        if (id && g_hash_table_contains(by_id, id))
            g_hash_table_insert(medians, metric, g_hash_table_lookup(by_id, id));
    }
    return medians;
}

void repetitions_gate(GPtrArray *metrics)
{
    g_autoptr(GHashTable) medians = find_medians(metrics);
    FOR_EACH (Metric, mean, metrics) {
        const Metric *median = g_hash_table_lookup(medians, mean);
        if (!median)
            continue;
        mean->gated =
            median->gated && metric_count(mean, SIDE_BASE) && metric_count(mean, SIDE_HEAD);
        mean->optional = true;
        mean->standing = STANDING_WATCHED;
        mean->better = median->better;
        mean->threshold = median->threshold;
        mean->absolute_threshold = median->absolute_threshold;
        mean->limit = NAN;
    }
}

static bool says_worse(const Metric *mean, const Metric *median)
{
    if (!mean->gated || median->beyond_limit)
        return false;
    if (median->verdict != VERDICT_REGRESSION)
        return mean->verdict == VERDICT_REGRESSION ||
               (mean->verdict == VERDICT_INCONCLUSIVE && median->verdict != VERDICT_INCONCLUSIVE);
    /* A regression that is accepted at its size must not hide a far larger one. */
    return mean->verdict == VERDICT_REGRESSION &&
           metric_worsening(mean) > 2 * metric_worsening(median);
}

static void replace(Metric *median, const Metric *mean)
{
    char *id = g_steal_pointer(&median->id), *former_id = g_steal_pointer(&median->former_id);
    bool optional = median->optional;
    record_assign(&metric_type, median, mean);
    g_free(median->id);
    g_free(median->former_id);
    median->id = id;
    median->former_id = former_id;
    median->optional = optional;
    median->standing = STANDING_FULL;
    metric_set_note(median, "these are means: some repetitions are much worse than the rest");
}

void repetitions_fold(GPtrArray *metrics)
{
    g_autoptr(GHashTable) medians = find_medians(metrics);
    size_t count;
    g_autofree Metric **all = (Metric **)g_ptr_array_steal(metrics, &count);
    for (size_t i = 0; i < count; i++) {
        Metric *median = g_hash_table_lookup(medians, all[i]);
        if (median && says_worse(all[i], median))
            replace(median, all[i]);
        if (median)
            record_free(all[i]);
        else
            g_ptr_array_add(metrics, all[i]);
    }
}
