#include "gate/kernels/gating.h"

#include "gate/kernels/rows.h"
#include "util/list.h"

#include <math.h>

/* A total that kernels_match doubted may show a change, but never the lack of one. An infinite
 * threshold marks one that cannot show a change either. */
static void withhold(Metric *total, const GateRules *rules)
{
    if (total->verdict == VERDICT_INCONCLUSIVE) /* more pairs may yet show a change */
        total->undecidable = isinf(total->threshold);
    else if (total->verdict == VERDICT_UNCHANGED)
        total->verdict = VERDICT_INCONCLUSIVE;
    else
        g_clear_pointer(&total->note, g_free);
    if (isinf(total->threshold))
        total->threshold = rules->gpu_threshold;
}

/* The host's noise is no reason to go on once a kernel is known to be slower. */
static void release_backstops(GPtrArray *metrics)
{
    bool named = false;
    FOR_EACH (const Metric, metric, metrics)
        named = named || (metric->source == SOURCE_KERNEL && metric_fails(metric));
    FOR_EACH (Metric, metric, metrics) {
        if (named && metric->threshold == BACKSTOP_THRESHOLD)
            metric->undecidable = true;
    }
}

/* The loop's time is there to show a stall. It does not repeat what the total says, and a jittery
 * host is left to the span. */
static void release_loop(GPtrArray *metrics, const Metric *total, const GateRules *rules)
{
    Metric *loop = metrics_find_measure(metrics, SOURCE_DEVICE, MEASURE_LOOP);
    if (!loop || !loop->gated || metric_id_matches(loop->id, rules->gate))
        return;
    bool jitter = loop->verdict == VERDICT_INCONCLUSIVE && metric_worsening(loop) < loop->threshold;
    loop->gated = !jitter && !metric_fails(total);
}

void kernels_weigh(GPtrArray *metrics, const GateRules *rules)
{
    Metric *total = metrics_find_measure(metrics, SOURCE_DEVICE, MEASURE_ITERATION);
    total = total ? total : metrics_find_measure(metrics, SOURCE_DEVICE, MEASURE_BUSY);
    if (!total)
        return;
    FOR_EACH (const Metric, metric, metrics) {
        /* Renaming the one kernel that `gate:` names must not switch the gate off. */
        if (metric->source == SOURCE_KERNEL && metric->verdict == VERDICT_REMOVED &&
            metric_id_matches(metric->id, rules->gate))
            total->gated = true;
    }
    if (total->undecidable)
        withhold(total, rules);
    release_loop(metrics, total, rules);
    release_backstops(metrics);
}
