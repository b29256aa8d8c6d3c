#include "gate/kernels/start_up.h"

#include "gate/kernels/gating.h"
#include "util/list.h"

#include <math.h>

static bool includes_start_up(const Metric *metric)
{
    return (metric->source == SOURCE_PROCESS && g_str_equal(metric->unit, UNIT_SECONDS)) ||
           (metric->source == SOURCE_DEVICE && g_str_equal(metric_measure(metric), MEASURE_SPAN));
}

void start_up_set_aside(GPtrArray *metrics)
{
    FOR_EACH (Metric, metric, metrics) {
        if (!includes_start_up(metric))
            continue;
        if (!isnan(metric->limit))
            metric->standing = STANDING_FULL;
        metric->set_aside = metric->gated || !isnan(metric->limit);
        metric->gated = false;
        metric->limit = NAN;
    }
}

void start_up_conclude(GPtrArray *metrics)
{
    FOR_EACH (Metric, metric, metrics) {
        if (!includes_start_up(metric))
            continue;
        bool harmless =
            metric->verdict == VERDICT_UNCHANGED || metric->verdict == VERDICT_IMPROVEMENT;
        metric->verdict = harmless ? VERDICT_UNCHANGED : VERDICT_INCONCLUSIVE;
        metric->gated = metric->set_aside && harmless && metric->standing == STANDING_WATCHED;
        if (metric->set_aside && !metric->gated)
            metric_set_note(metric, "its processes loaded together");
    }
}

Doubt start_up_doubt(const GPtrArray *metrics)
{
    bool worse = false, failed = false;
    FOR_EACH (const Metric, metric, metrics) {
        if (metric->set_aside && metric->standing == STANDING_FULL)
            return DOUBT_NAMED;
        worse = worse || (metric->set_aside && metric_worsening(metric) >= metric->threshold);
        failed = failed || metric_fails(metric);
    }
    return worse && !failed ? DOUBT_LOOKS_WORSE : DOUBT_NONE;
}

void start_up_keep_only(GPtrArray *metrics)
{
    for (guint i = metrics->len; i-- > 0;) {
        if (!includes_start_up(metrics->pdata[i]))
            g_ptr_array_remove_index(metrics, i);
    }
}

void start_up_replace(GPtrArray *metrics, const GPtrArray *again)
{
    FOR_EACH (Metric, crowded, metrics) {
        const Metric *alone = metrics_find(again, crowded->id);
        if (alone)
            record_assign(&metric_type, crowded, alone);
    }
}
