#include "gate/verdict/rules.h"

#include "gate/verdict/amounts.h"
#include "gate/verdict/pairs.h"
#include "gate/verdict/statistics.h"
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

typedef struct {
    double relative;
    double absolute; /* NaN unless it was given so */
} Threshold;

static Threshold absolute(const Metric *metric, double size)
{
    double values[MOST_PAIRS];
    size_t count = metric_values(metric, SIDE_BASE, values, MOST_PAIRS);
    double base = count ? fabs(values_median(values, count, NULL)) : 0;
    return (Threshold){size > 0 ? size / base : 0, size};
}

/* For a metric that `gate:` gives no amount. Two values that were rounded apart differ by one step,
 * so it takes two to fail. */
static Threshold usual(const GateRules *rules, const Metric *metric, bool named)
{
    bool memory = metric->source == SOURCE_PROCESS && g_str_equal(metric->unit, UNIT_BYTES);
    double least = memory             ? MEMORY_THRESHOLD
                   : metric->backstop ? BACKSTOP_THRESHOLD
                                      : metric->threshold;
    double own = fmax(named ? 0 : least, on_gpu(metric) ? rules->gpu_threshold : rules->threshold);
    double step = memory && !named ? MEMORY_LEAST_BYTES : 2 * metric->rounding;
    Threshold coarse = step ? absolute(metric, step) : (Threshold){0};
    return coarse.relative > own ? coarse : (Threshold){own, NAN};
}

static Threshold stricter(Threshold a, Threshold b)
{
    return isnan(a.relative) || b.relative < a.relative || b.absolute < a.absolute ? b : a;
}

static void set_threshold(const GateRules *rules, Metric *metric, bool proposed)
{
    Threshold threshold = {NAN, NAN};
    FOR_EACH_SIDE (side) {
        Amount given;
        if (amounts_find(rules->thresholds[side], AMOUNT_THRESHOLD, rules->aliases, metric, &given))
            threshold = stricter(threshold, isnan(given.size) ? usual(rules, metric, true)
                                            : given.relative  ? (Threshold){given.size, NAN}
                                                              : absolute(metric, given.size));
    }
    bool named = metric_id_matches(metric->id, rules->gate);
    if (isnan(threshold.relative))
        threshold = usual(rules, metric, named);
    else if (proposed && rules->gate_extends) /* one of the two configs gates it by default */
        threshold = stricter(threshold, usual(rules, metric, false));
    metric->threshold = threshold.relative;
    metric->absolute_threshold = threshold.absolute;
    if (named) {
        metric->backstop = false;
        metric->standing = metric->standing == STANDING_WATCHED ? STANDING_FULL : metric->standing;
    }
}

static void set_limit(const GateRules *rules, Metric *metric)
{
    FOR_EACH_SIDE (side) {
        Amount given;
        if (amounts_find(rules->limits[side], AMOUNT_LIMIT, rules->aliases, metric, &given))
            metric->limit = metric->better == BETTER_HIGHER ? fmax(metric->limit, given.size)
                                                            : fmin(metric->limit, given.size);
    }
    /* Nor may head get round a limit by leaving the number out. */
    if (!isnan(metric->limit) && metric->source != SOURCE_KERNEL &&
        !metric_count(metric, SIDE_HEAD)) {
        metric->gated = true;
        metric->standing = STANDING_FULL;
    }
}

static void apply_to(const GateRules *rules, Metric *metric)
{
    metric->better = rules_direction(rules, metric->id, metric->source, metric->better);
    bool paired = metric_count(metric, SIDE_BASE) && metric_count(metric, SIDE_HEAD);
    bool proposed = metric->gated;
    metric->gated = rules_gate(rules, metric->id, proposed);
    /* Its reader knew it by the name it had before `aliases:`, which `gate:` may not match. */
    if (metric->source == SOURCE_HARNESS && rules->gate && metric->gated)
        metric->optional = false;
    metric->gated = metric->gated && (paired || !metric->optional);
    metric->derived = metric->derived && !metric->gated;

    set_threshold(rules, metric, proposed);
    set_limit(rules, metric);
}

void rules_apply(const GateRules *rules, GPtrArray *metrics)
{
    bool finer = has_finer_timings(metrics);
    FOR_EACH (Metric, metric, metrics) {
        metric->backstop = metric->backstop || (finer && metric->source == SOURCE_PROCESS);
        apply_to(rules, metric);
    }
}
