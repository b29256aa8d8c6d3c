#include "gate/verdict/judge.h"

#include "gate/verdict/statistics.h"

#include <float.h>
#include <math.h>

/* Where pairs are few, there is a look after each one, so its bounds are stricter. At this level,
 * ranks give no bound with fewer than 7 pairs. */
#define FEW_PAIRS_ALPHA 0.008

/* A slowdown of this many thresholds is called unchanged at most 1 time in 100, over all looks. */
#define NEVER_MISSED 1.5

/* Of a metric's own chance of a false alarm, once there are pairs enough for the mean to show. */
#define MEAN_SHARE (1.0 / 3)
#define MEAN_PAIRS 20

/* With this many pairs, a lone outlier can be told from a slowdown that strikes some runs. */
#define OUTLIERS_SHOW 44

/* One metric at one look. */
typedef struct {
    const Look *look;
    Pairs pairs;
    double estimate, low, high; /* in the units of `worse` */
    double rank_alpha;
    bool by_mean; /* the mean decided, and the estimate is its own */
} View;

static bool view_at(View *view, const Metric *metric, const Look *look)
{
    const Pairs *pairs = &view->pairs;
    if (!pairs_gather(&view->pairs, metric, look->pairs))
        return false;
    view->look = look;
    view->estimate = hodges_lehmann(pairs->worse, pairs->count);
    view->rank_alpha = look->each * (pairs->count < MEAN_PAIRS ? 1 : 1 - MEAN_SHARE);
    view->by_mean = false;
    if (pairs->count > STUDENT_MOST) {
        view->low = signed_rank_lower(pairs->worse, pairs->count, INTERVAL_ALPHA);
        view->high = signed_rank_upper(pairs->worse, pairs->count, INTERVAL_ALPHA);
    } else {
        double mean = values_mean(pairs->worse, pairs->count);
        double margin = student_margin(pairs->worse, pairs->count, false);
        view->low =
            fmax(mean - margin, signed_rank_lower(pairs->worse, pairs->count, FEW_PAIRS_ALPHA));
        view->high =
            fmin(mean + margin, signed_rank_upper(pairs->worse, pairs->count, FEW_PAIRS_ALPHA));
    }
    return true;
}

/* A mean over the threshold keeps a metric from passing, unless noise can explain it. At the last
 * look it has to be more lopsided for that, since more pairs can no longer settle it. */
static bool mean_objects(const View *view)
{
    const Pairs *pairs = &view->pairs;
    if (!pairs_reach(pairs, pairs_of_means(pairs)))
        return false;
    return pairs->count < OUTLIERS_SHOW ||
           sign_flip_z(pairs->worse, pairs->count) > (view->look->last ? 2 : 1.1);
}

/* The exact chance is slow to find, and is never small enough unless the pairs are lopsided. */
static bool mean_is_worse(const View *view)
{
    const Pairs *pairs = &view->pairs;
    if (pairs->count < MEAN_PAIRS || !mean_objects(view))
        return false;
    double beyond[MOST_PAIRS];
    for (size_t i = 0; i < pairs->count; i++)
        beyond[i] = pairs->worse[i] - pairs->margin;
    return sign_flip_z(beyond, pairs->count) > 2 &&
           sign_flip_chance(beyond, pairs->count) <= view->look->each * MEAN_SHARE;
}

static void adopt_mean(View *view)
{
    const Pairs *pairs = &view->pairs;
    double means[] = {values_mean(pairs->values[SIDE_BASE], pairs->count),
                      values_mean(pairs->values[SIDE_HEAD], pairs->count)};
    double squares = 0;
    for (size_t i = 0; i < pairs->count; i++) {
        double base = pairs->values[SIDE_BASE][i], head = pairs->values[SIDE_HEAD][i];
        squares += pow(pairs->ratios ? head / means[SIDE_HEAD] - base / means[SIDE_BASE]
                                     : pairs->worse[i] - pairs_of_means(pairs),
                       2);
    }
    double margin = INTERVAL_ERRORS * sqrt(squares / (double)(pairs->count * (pairs->count - 1)));
    view->by_mean = true;
    view->estimate = pairs_of_means(pairs);
    view->low = fmax(view->estimate - margin, 0);
    view->high = view->estimate + margin;
}

/* Each look is another chance to pass by luck, which in wide noise the interval alone would not
 * cover. So a second bound, at a level that adds up over the looks, has to hold too. */
static bool is_bounded(const View *view)
{
    const Pairs *pairs = &view->pairs;
    double limit = MAX(pairs->limit, DBL_MIN);
    if (view->high >= limit || mean_objects(view))
        return false;
    double surely = pairs->count > STUDENT_MOST
                        ? signed_rank_upper(pairs->worse, pairs->count, view->look->miss)
                        : values_mean(pairs->worse, pairs->count) +
                              student_margin(pairs->worse, pairs->count, true);
    return surely < NEVER_MISSED * limit;
}

static Verdict decide(View *view)
{
    const Pairs *pairs = &view->pairs;
    Verdict unanimous = unanimity_verdict(&view->look->unanimity, pairs, view->look->pairs);
    double for_loss = fmax(view->rank_alpha, view->look->another_loss);
    double for_gain = fmax(view->rank_alpha, view->look->another_gain);
    if (pairs_reach(pairs, view->estimate) &&
        (unanimous == VERDICT_REGRESSION ||
         signed_rank_lower(pairs->worse, pairs->count, for_loss) > pairs->margin))
        return VERDICT_REGRESSION;
    if (mean_is_worse(view)) {
        adopt_mean(view);
        return VERDICT_REGRESSION;
    }
    if (!pairs_reach(pairs, -view->estimate))
        return is_bounded(view) ? VERDICT_UNCHANGED : VERDICT_INCONCLUSIVE;
    bool better = unanimous == VERDICT_IMPROVEMENT ||
                  signed_rank_upper(pairs->worse, pairs->count, for_gain) < -pairs->margin;
    return better && !mean_objects(view) ? VERDICT_IMPROVEMENT : VERDICT_INCONCLUSIVE;
}

static Outlook outlook_of(const View *view)
{
    const Pairs *pairs = &view->pairs;
    if (!pairs_reach(pairs, view->estimate))
        return mean_objects(view) ? OUTLOOK_SUSPECT
               : is_bounded(view) ? OUTLOOK_HARMLESS
                                  : OUTLOOK_OPEN;
    return pairs->worse[0] > pairs->margin ? OUTLOOK_UNANIMOUS
           : view->low > pairs->margin     ? OUTLOOK_LIKELY
                                           : OUTLOOK_SUSPECT;
}

static void summarise_side(Metric *metric, Side side, const double *values, size_t count)
{
    if (count == 0)
        return;
    double deviation;
    metric->value[side] = values_median(values, count, &deviation);
    metric->spread[side] = count > 1 ? deviation / fabs(metric->value[side]) : NAN;
}

static void note_finer_points(Metric *metric, const View *view)
{
    const Pairs *pairs = &view->pairs;
    double certain = signed_rank_lower(pairs->worse, pairs->count,
                                       fmax(view->rank_alpha, view->look->unanimity.chance));
    double likely = signed_rank_lower(pairs->worse, pairs->count, 0.05);
    metric->visible =
        fabs(pairs_change(pairs, pairs->margin + 2 * view->estimate - certain - likely));
    metric->under_threshold = metric->verdict == VERDICT_UNCHANGED && certain > 0 && !metric->note;
    if (metric->under_threshold)
        metric_set_note(metric, "%s, under threshold", metric_is_time(metric) ? "slower" : "worse");
}

static void summarise(Metric *metric, const View *view)
{
    const Pairs *pairs = &view->pairs;
    FOR_EACH_SIDE (side) {
        summarise_side(metric, side, pairs->values[side], pairs->count);
        if (view->by_mean)
            metric->value[side] = values_mean(pairs->values[side], pairs->count);
    }
    metric->pairs = (gint64)pairs->count;
    metric->change = metric->unbiased = pairs_change(pairs, view->estimate);
    metric->low = pairs_change(pairs, pairs->sign > 0 ? view->low : view->high);
    metric->high = pairs_change(pairs, pairs->sign > 0 ? view->high : view->low);
    metric->difference =
        pairs->ratios ? NAN : pairs->sign * view->estimate * (pairs->scale > 0 ? pairs->scale : 1);
    if (view->by_mean)
        metric_set_note(metric, "these are means: some runs are much worse than the rest");
    else if (metric->gated)
        note_finer_points(metric, view);
}

static void judge_unpaired(Metric *metric)
{
    FOR_EACH_SIDE (side) {
        double values[MOST_PAIRS];
        summarise_side(metric, side, values, metric_values(metric, side, values, MOST_PAIRS));
    }
    metric->pairs = 0;
    metric->verdict = metric_count(metric, SIDE_BASE) == 0   ? VERDICT_NEW
                      : metric_count(metric, SIDE_HEAD) == 0 ? VERDICT_REMOVED
                                                             : VERDICT_INCONCLUSIVE;
}

/* Measuring stops as soon as head looks no slower, so the estimate for an unchanged metric is
 * slightly too low, which would add up to a drift. The first look is taken whatever the values. */
static void estimate_from_first_look(Metric *metric, const Looks *looks)
{
    Pairs first;
    if (metric->verdict != VERDICT_REGRESSION && metric->verdict != VERDICT_IMPROVEMENT &&
        pairs_gather(&first, metric, looks->taken[0].pairs))
        metric->unbiased = pairs_change(&first, hodges_lehmann(first.worse, first.count));
}

Outlook metric_judge(Metric *metric, const Looks *looks)
{
    guint at = looks->count - 1;
    View latest, earlier;
    if (!view_at(&latest, metric, &looks->taken[at])) {
        judge_unpaired(metric);
        return OUTLOOK_OPEN;
    }

    /* A verdict stands, except that slow runs which came since can reopen a pass. */
    const View *decisive = &latest;
    Verdict verdict = decide(&latest);
    bool reopened = mean_objects(&latest);
    while (verdict == VERDICT_INCONCLUSIVE && at-- &&
           view_at(&earlier, metric, &looks->taken[at])) {
        Verdict then = decide(&earlier);
        if (then == VERDICT_REGRESSION || (then != VERDICT_INCONCLUSIVE && !reopened)) {
            verdict = then;
            decisive = &earlier;
        }
    }
    bool undirected = metric->better == BETTER_UNKNOWN && verdict != VERDICT_UNCHANGED;
    metric->verdict = undirected ? VERDICT_INCONCLUSIVE : verdict;
    summarise(metric, decisive);
    estimate_from_first_look(metric, looks);
    return outlook_of(&latest);
}

void metric_judge_exact(Metric *metric)
{
    View view;
    Look only = {1};
    if (!view_at(&view, metric, &only)) {
        judge_unpaired(metric);
        return;
    }
    metric->verdict = !pairs_reach(&view.pairs, fabs(view.estimate)) ? VERDICT_UNCHANGED
                      : view.estimate > 0                            ? VERDICT_REGRESSION
                                                                     : VERDICT_IMPROVEMENT;
    summarise(metric, &view);
}
