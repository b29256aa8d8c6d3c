#include "gate/rules.h"

#include "util/list.h"

#include <math.h>

static bool on_gpu(const Metric *metric)
{
    return metric->source == SOURCE_DEVICE || metric->source == SOURCE_RANGE ||
           metric->source == SOURCE_KERNEL;
}

static bool has_finer_timings(const GPtrArray *metrics)
{
    FOR_EACH (const Metric, metric, metrics) {
        if (metric->source == SOURCE_PHASE || on_gpu(metric))
            return true;
    }
    return false;
}

static Better direction(const GateRules *rules, const Metric *metric)
{
    if (metric->source != SOURCE_HARNESS)
        return metric->better;
    if (metric_id_matches(metric->id, rules->higher))
        return BETTER_HIGHER;
    if (metric_id_matches(metric->id, rules->lower))
        return BETTER_LOWER;
    if (!metric->better && metric_id_matches(metric->id, rules->newly_higher))
        return BETTER_HIGHER;
    if (!metric->better && metric_id_matches(metric->id, rules->newly_lower))
        return BETTER_LOWER;
    return metric->better;
}

static void apply_to(const GateRules *rules, Metric *metric, bool backstop)
{
    metric->better = direction(rules, metric);
    bool named = metric_id_matches(metric->id, rules->gate);
    bool paired = metric_count(metric, SIDE_BASE) && metric_count(metric, SIDE_HEAD);
    metric->gated = named || (metric->gated && (!rules->gate || rules->gate_extends));
    metric->gated = metric->gated && (paired || !metric->optional);
    metric->derived = metric->derived && !metric->gated;

    metric->threshold =
        fmax(metric->threshold, on_gpu(metric) ? rules->gpu_threshold : rules->threshold);
    if (backstop && !named && metric->source == SOURCE_PROCESS)
        metric->threshold = fmax(metric->threshold, BACKSTOP_THRESHOLD);
}

bool rules_apply(const GateRules *rules, GPtrArray *metrics, GError **error)
{
    bool backstop = has_finer_timings(metrics);
    FOR_EACH (Metric, metric, metrics) {
        apply_to(rules, metric, backstop);
        if (metric->gated && metric->better == BETTER_UNKNOWN)
            return fail(error,
                        "%s is gated, and its unit `%s` does not say which way is better; name it "
                        "under `lower_is_better:` or `higher_is_better:`, or give its JSON a "
                        "\"better\" member",
                        metric->id, metric->unit);
    }
    return true;
}
