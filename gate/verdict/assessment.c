#include "gate/verdict/assessment.h"

#include "gate/kernels/gating.h"
#include "gate/verdict/judge.h"
#include "util/list.h"

#include <math.h>

void assessment_clear(Assessment *assessment)
{
    g_clear_pointer(&assessment->metrics, g_ptr_array_unref);
}

static bool fitful(const Metric *metric, Side side)
{
    guint count = metric_count(metric, side);
    return count > 0 && count < metric->samples.first->len;
}

/* A process that leaves a result out may be the slow one, so the rest cannot stand in for it. */
static bool check_steady(const Metric *metric, GError **error)
{
    FOR_EACH_SIDE (side) {
        if (metric->gated && !metric->optional && fitful(metric, side))
            return fail(error, "%s came from only %u of %u processes on %s", metric->id,
                        metric_count(metric, side), metric->samples.first->len, side_names[side]);
    }
    return true;
}

/* Of the total that the program prints, if it does, and else of its wall time. */
static void set_phase_shares(GPtrArray *metrics)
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

/* A phase that hovers about a print threshold must not keep the run from a verdict. */
static void excuse_if_fitful(Metric *metric)
{
    guint pairs = metric->samples.first->len;
    guint seen = metric_count(metric, SIDE_BASE) + metric_count(metric, SIDE_HEAD);
    if (metric->source == SOURCE_PHASE && metric->gated && seen < 2 * pairs &&
        metric->verdict == VERDICT_INCONCLUSIVE &&
        !(metric_worsening(metric) >= metric->threshold)) {
        metric->gated = false;
        metric_set_note(metric, "printed in %u of %u runs", seen, 2 * pairs);
    }
}

bool assessment_begin(Assessment *assessment, const GPtrArray *recorded, GError **error)
{
    GPtrArray *metrics = assessment->metrics = record_list_new();
    FOR_EACH (const Metric, original, recorded) {
        Metric *metric = record_copy(original);
        if (metric->source == SOURCE_PHASE &&
            (fitful(metric, SIDE_BASE) || fitful(metric, SIDE_HEAD)))
            metric->optional = true;
        g_ptr_array_add(metrics, metric);
    }
    kernels_match(metrics, assessment->plan->rules);
    if (!rules_apply(assessment->plan->rules, metrics, error))
        return false;

    guint gated = 0;
    FOR_EACH (const Metric, metric, metrics) {
        if (!check_steady(metric, error))
            return false;
        gated += metric->gated;
    }
    assessment->alpha = assessment->plan->alpha / MAX(gated, 1);
    return true;
}

static bool needs_more(const Assessment *assessment, const Metric *metric, bool out_of_time)
{
    guint pairs = assessment->pairs;
    if (!metric->gated || metric->verdict != VERDICT_INCONCLUSIVE || metric->undecidable ||
        !judge_next_look(pairs))
        return false;
    bool suspect = metric_worsening(metric) >= metric->threshold && pairs < PATIENT_PAIRS;
    return !out_of_time || suspect || pairs < judge_fewest_pairs(assessment->alpha);
}

bool assessment_settles(Assessment *assessment, bool out_of_time)
{
    GPtrArray *metrics = assessment->metrics;
    if (assessment->pairs < assessment->plan->least_pairs && !out_of_time)
        return false;
    FOR_EACH (Metric, metric, metrics) {
        metric_judge(metric, assessment->alpha);
        excuse_if_fitful(metric);

        /* Nothing overrules a harness's metric, so the thousands after it need not be judged yet.
         */
        if (metric->source == SOURCE_HARNESS && needs_more(assessment, metric, out_of_time))
            return false;
    }
    set_phase_shares(metrics);
    kernels_weigh(metrics, assessment->plan->rules);
    FOR_EACH (const Metric, metric, metrics) {
        if (needs_more(assessment, metric, out_of_time))
            return false;
    }
    FOR_EACH (Metric, metric, metrics)
        metric_close(metric);
    return true;
}
