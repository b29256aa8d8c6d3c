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

Metric *repetitions_median(const Metric *mean, GHashTable *by_id)
{
    if (!g_str_has_suffix(mean->id, SUFFIX))
        return NULL;
    g_autofree char *id = g_strndup(mean->id, strlen(mean->id) - strlen(SUFFIX));
    return g_hash_table_lookup(by_id, id);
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
    Role role = median->role;
    record_assign(&metric_type, median, mean);
    g_free(median->id);
    g_free(median->former_id);
    median->id = id;
    median->former_id = former_id;
    median->optional = optional;
    median->role = role;
    metric_set_note(median, "these are means: some repetitions are much worse than the rest");
}

void repetitions_fold(GPtrArray *metrics)
{
    g_autoptr(GHashTable) by_id = metrics_index(metrics);
    size_t count;
    g_autofree Metric **all = (Metric **)g_ptr_array_steal(metrics, &count);
    g_autoptr(GPtrArray) means = record_list_new();
    for (size_t i = 0; i < count; i++) {
        Metric *median = repetitions_median(all[i], by_id);
        if (median && says_worse(all[i], median))
            replace(median, all[i]);
        g_ptr_array_add(median ? means : metrics, all[i]);
    }
}
