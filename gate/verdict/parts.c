#include "gate/verdict/parts.h"

#include "gate/kernels/match.h"
#include "util/list.h"

#include <math.h>

bool metric_is_host_time(const Metric *metric)
{
    return g_str_equal(metric_measure(metric), MEASURE_HOST);
}

static bool is_whole(const Metric *metric)
{
    if (metric->source == SOURCE_DEVICE)
        return g_str_equal(metric_measure(metric), MEASURE_BUSY);
    return metric_is_of_case(metric) && !metric->derived && !metric_is_host_time(metric);
}

/* A kernel's id continues its whole's, after a slash. */
static Metric *whole_of(const Metric *metric, GHashTable *by_owner)
{
    g_autofree char *owner = metric_owner(metric);
    Metric *whole = metric_is_host_time(metric) ? g_hash_table_lookup(by_owner, owner) : NULL;
    for (char *end; metric->source == SOURCE_KERNEL && !whole && (end = strrchr(owner, '/'));) {
        *end = '\0';
        whole = g_hash_table_lookup(by_owner, owner);
    }
    return whole;
}

GHashTable *parts_index(const GPtrArray *metrics)
{
    g_autoptr(GHashTable) by_owner = table_by_text(NULL);
    FOR_EACH (Metric, metric, metrics) {
        if (is_whole(metric))
            g_hash_table_insert(by_owner, metric_owner(metric), metric);
    }
    GHashTable *wholes = g_hash_table_new(NULL, NULL);
    FOR_EACH (Metric, metric, metrics) {
        Metric *whole = whole_of(metric, by_owner);
        if (whole && !metric_is_collective(metric))
            g_hash_table_insert(wholes, metric, whole);
    }
    return wholes;
}

const char *parts_own_id(const Metric *kernel, const Metric *whole)
{
    return kernel->id + (metric_measure(whole) - whole->id);
}

double parts_launches(const Metric *metric, Side side)
{
    const char *count = facts_get(metric->facts[side], FACT_LAUNCHES);
    bool of_one = count && g_str_equal(metric_measure(metric), MEASURE_KERNEL);
    return of_one ? g_ascii_strtod(count, NULL) : 1;
}

static double time_on(const Metric *metric, Side side, Side counted)
{
    return fmax(metric->value[side] * parts_launches(metric, counted), 0);
}

double parts_time(const Metric *metric, Side side)
{
    return time_on(metric, side, side);
}

/* A kernel is gated by the time of one launch only where its count says nothing: a harness that
 * runs for a fixed time launches a slower kernel less often. */
double parts_time_added(const Metric *metric)
{
    bool by_launch = metric->gated && !isnan(metric->value[SIDE_HEAD]);
    const char *replaced = facts_get(metric->facts[SIDE_HEAD], FACT_REPLACED);
    return parts_time(metric, SIDE_HEAD) -
           (replaced ? g_ascii_strtod(replaced, NULL)
                     : time_on(metric, SIDE_BASE, by_launch ? SIDE_HEAD : SIDE_BASE));
}
