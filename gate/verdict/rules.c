#include "gate/verdict/rules.h"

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

Better rules_direction(const GateRules *rules, const char *id, Source source, Better proposed)
{
    if (!rules || (source != SOURCE_HARNESS && source != SOURCE_PHASE))
        return proposed;
    if (metric_id_matches(id, rules->higher))
        return BETTER_HIGHER;
    if (metric_id_matches(id, rules->lower))
        return BETTER_LOWER;
    if (!proposed && metric_id_matches(id, rules->newly_higher))
        return BETTER_HIGHER;
    if (!proposed && metric_id_matches(id, rules->newly_lower))
        return BETTER_LOWER;
    return proposed;
}

bool rules_gate(const GateRules *rules, const char *id, bool proposed)
{
    if (!rules || !rules->gate)
        return proposed;
    return (proposed && rules->gate_extends) || metric_id_matches(id, rules->gate);
}

static void set_threshold(const GateRules *rules, Metric *metric)
{
    bool memory = metric->source == SOURCE_PROCESS && g_str_equal(metric->unit, UNIT_BYTES);
    double least = metric->backstop ? BACKSTOP_THRESHOLD : metric->threshold;
    if (memory)
        least =
            fmax(MEMORY_THRESHOLD, MEMORY_LEAST_BYTES / fmax(metric_mean(metric, SIDE_BASE), 1));

    if (metric_id_matches(metric->id, rules->gate)) {
        least = 0;
        metric->backstop = false;
        metric->standing = metric->standing == STANDING_WATCHED ? STANDING_FULL : metric->standing;
    }
    metric->threshold = fmax(least, on_gpu(metric) ? rules->gpu_threshold : rules->threshold);
}

static void apply_to(const GateRules *rules, Metric *metric)
{
    metric->better = rules_direction(rules, metric->id, metric->source, metric->better);
    bool paired = metric_count(metric, SIDE_BASE) && metric_count(metric, SIDE_HEAD);
    metric->gated = rules_gate(rules, metric->id, metric->gated);
    /* Its reader knew it by the name it had before `aliases:`, which `gate:` may not match. */
    if (metric->source == SOURCE_HARNESS && rules->gate && metric->gated)
        metric->optional = false;
    metric->gated = metric->gated && (paired || !metric->optional);
    metric->derived = metric->derived && !metric->gated;

    set_threshold(rules, metric);
}

void rules_apply(const GateRules *rules, GPtrArray *metrics)
{
    bool finer = has_finer_timings(metrics);
    FOR_EACH (Metric, metric, metrics) {
        metric->backstop = metric->backstop || (finer && metric->source == SOURCE_PROCESS);
        apply_to(rules, metric);
    }
}
