#include "gate/verdict/stopping.h"

#include "gate/kernels/match.h"
#include "gate/verdict/account.h"
#include "gate/verdict/judge.h"
#include "gate/verdict/limit.h"
#include "util/list.h"

#include <math.h>

/* A slowdown that strikes a fifth of the runs is in none of ten pairs 11 times in 100, and in none
 * of twenty only once. */
#define THOROUGH_PAIRS 20

/* A row gives up when even all the pairs that it has time for would leave an interval of this many
 * thresholds to each side. */
#define HOPELESS_THRESHOLDS 2

typedef struct {
    const StoppingRule *rule;
    const Looks *looks;
    const Look *look;
    bool failed; /* some metric is known to have, for good */
} Stopping;

static double half_width(const Metric *metric)
{
    return (metric->high - metric->low) / 2;
}

static bool is_hopeless(const Stopping *stopping, const Metric *metric)
{
    guint pairs = stopping->look->pairs, most = MIN(stopping->rule->room.budget, MOST_PAIRS);
    double at_the_end = half_width(metric) * sqrt((double)pairs / most);
    return pairs >= THOROUGH_PAIRS && metric->threshold > 0 &&
           at_the_end + fmin(metric_worsening(metric), 0) > HOPELESS_THRESHOLDS * metric->threshold;
}

static bool has_ample_time(const Stopping *stopping)
{
    return stopping->look->pairs < stopping->rule->room.ample;
}

/* A part is waited for only while it is likely to be the first that fails. For the process's own,
 * a suspicion will do: nothing else shows a wait that comes in some runs. Where pairs are scarce,
 * that holds only while they are so few that one outlier would hide it. Once a row has failed,
 * only a total that looks slower too gets more than the time that is ample. */
static bool is_awaited(const Stopping *stopping, const Metric *metric, Outlook outlook)
{
    bool patient = metric->source == SOURCE_PROCESS &&
                   (!stopping->looks->scarce || stopping->look->pairs < USUAL_PAIRS);
    if (metric->role == ROLE_PART)
        return outlook >= (patient ? OUTLOOK_SUSPECT : OUTLOOK_LIKELY) && !stopping->failed;
    return !metric->incomparable &&
           (outlook >= OUTLOOK_SUSPECT || !stopping->failed || has_ample_time(stopping));
}

static bool needs_more(const Stopping *stopping, const Metric *metric, Outlook outlook)
{
    guint pairs = stopping->look->pairs;
    Room room = stopping->rule->room;
    if (!metric->gated || metric->closed || stopping->look->last)
        return false;
    if (stopping->rule->precision > 0 && pairs < room.budget && metric->role == ROLE_TOTAL &&
        half_width(metric) > stopping->rule->precision)
        return true;
    if (metric->verdict != VERDICT_INCONCLUSIVE || !is_awaited(stopping, metric, outlook))
        return false;
    if (outlook == OUTLOOK_HARMLESS) /* it may yet be shown to be a gain */
        return pairs < room.budget && !stopping->looks->scarce;
    if (outlook == OUTLOOK_UNANIMOUS || pairs < looks_fewest(stopping->looks))
        return true;
    if (outlook >= OUTLOOK_SUSPECT)
        return pairs < room.overtime;
    return pairs < room.budget && !is_hopeless(stopping, metric);
}

static bool is_too_soon(const Stopping *stopping)
{
    const StoppingRule *rule = stopping->rule;
    guint least = MIN(rule->least_pairs, rule->room.budget);
    if (!stopping->failed && rule->room.ample >= THOROUGH_PAIRS)
        least = MAX(least, THOROUGH_PAIRS);
    return stopping->look->pairs < least && !stopping->look->last;
}

static Outlook judge(Metric *metric, const Looks *looks)
{
    Outlook outlook = metric_judge(metric, looks);
    if (metric->incomparable)
        metric->verdict = VERDICT_INCONCLUSIVE;
    Outlook against_limit = limit_judge(metric, looks);
    return MAX(outlook, against_limit);
}

static void excuse(Metric *part, Outlook outlook)
{
    guint runs = SIDE_COUNT * part->samples.first->len;
    guint seen = metric_count(part, SIDE_BASE) + metric_count(part, SIDE_HEAD);
    part->gated = false;
    if (part->note)
        return;
    if (seen < runs)
        metric_set_note(part, "seen in %u of %u runs", seen, runs);
    else
        metric_set_note(part, outlook >= OUTLOOK_LIKELY ? "looks worse, but is too noisy to gate"
                                                        : "too noisy to gate");
}

/* For an inconclusive metric that will get no more pairs. */
static void conclude(Metric *metric, Outlook outlook)
{
    /* Without a threshold, or a base to take it of, no bound is ever tight enough. */
    bool unbounded = metric->threshold == 0 || (isnan(metric->change) && metric->pairs > 0);
    if (metric->incomparable || !metric->better || limit_looks_broken(metric))
        return;
    if (outlook == OUTLOOK_HARMLESS || unbounded)
        metric->verdict = VERDICT_UNCHANGED;
    else if (metric->role == ROLE_PART)
        excuse(metric, outlook);
}

static void share_out(Looks *looks, Look *look, const GPtrArray *metrics)
{
    guint gated = 0, limits = 0;
    FOR_EACH (const Metric, metric, metrics) {
        gated += metric->gated;
        limits += !isnan(metric->limit);
    }
    looks->sharers = limits ? gated + limits : 0;
    look->unanimity = unanimity_among(metrics, look->pairs, look->alpha);
    look->each = (look->alpha - look->unanimity.chance) / MAX(gated + limits, 1);
}

/* A further finding cannot change whether the run fails. So only the share of the findings that is
 * false has to be small, as in Benjamini and Hochberg's test. */
static void name_others(const Stopping *stopping, Look *look, GPtrArray *metrics, Outlook *outlooks)
{
    guint gated = 0, losses = 0, gains = 0;
    FOR_EACH (const Metric, metric, metrics) {
        gated += metric->gated;
        losses += stopping->failed && metric->gated && metric->verdict == VERDICT_REGRESSION;
        gains += metric->gated && metric->verdict == VERDICT_IMPROVEMENT;
    }
    look->another_loss = FALSE_ALARM_BUDGET * losses / MAX(gated, 1);
    look->another_gain = FALSE_ALARM_BUDGET * gains / MAX(gated, 1);
    for (guint i = 0; losses + gains && i < metrics->len; i++) {
        Metric *metric = metrics->pdata[i];
        if (metric->gated && metric->verdict == VERDICT_INCONCLUSIVE)
            outlooks[i] = judge(metric, stopping->looks);
    }
}

static void close_decided(Stopping stopping, GPtrArray *metrics, const Outlook *outlooks)
{
    StoppingRule timeless = *stopping.rule;
    timeless.room = ENDLESS_ROOM;
    stopping.rule = &timeless;
    for (guint i = 0; i < metrics->len; i++) {
        Metric *metric = metrics->pdata[i];
        metric->closed = !needs_more(&stopping, metric, outlooks[i]);
    }
}

bool stopping_decide(const StoppingRule *rule, Looks *looks, GPtrArray *metrics)
{
    Look *look = &looks->taken[looks->count - 1];
    Stopping stopping = {rule, looks, look};
    share_out(looks, look, metrics);

    g_autofree Outlook *outlooks = g_new0(Outlook, metrics->len);
    for (guint i = 0; i < metrics->len; i++) {
        Metric *metric = metrics->pdata[i];
        outlooks[i] = judge(metric, looks);
        stopping.failed |= metric_fails(metric) && !rule->pardonable;
        /* While time is ample nothing overrules a harness's metric, so thousands after it need
         * not be judged yet. */
        if (metric->source == SOURCE_HARNESS && !rule->closes && has_ample_time(&stopping) &&
            needs_more(&stopping, metric, outlooks[i]))
            return false;
    }
    name_others(&stopping, look, metrics, outlooks);

    if (is_too_soon(&stopping))
        return false;
    if (rule->closes)
        close_decided(stopping, metrics, outlooks);
    for (guint i = 0; i < metrics->len; i++) {
        if (needs_more(&stopping, metrics->pdata[i], outlooks[i]))
            return false;
    }
    for (guint i = 0; i < metrics->len; i++) {
        Metric *metric = metrics->pdata[i];
        if (metric->verdict == VERDICT_INCONCLUSIVE)
            conclude(metric, outlooks[i]);
        metric->gated = metric->gated && !kernels_loop_repeats(metric, metrics);
    }
    return true;
}
