#include "gate/verdict/judge.h"

#include "gate/verdict/statistics.h"

#include <math.h>

/* When the samples are looked at, and the share of the metric's alpha that each look may spend. The
 * early ones get the most, since few pairs can show little at a strict level. Nearly half is kept
 * back for what a coin cannot cancel: two builds of one source are never placed quite alike. */
static const struct {
    guint pairs;
    double share;
} looks[] = {{10, 0.10},
             {14, 0.15},
             {20, 0.06},
             {30, 0.05},
             {44, 0.04},
             {66, 0.04},
             {PATIENT_PAIRS, 0.04},
             {150, 0.03},
             {MOST_PAIRS, 0.03}};
#define LOOK_COUNT G_N_ELEMENTS(looks)

/* The chance of each end of the reported interval being wrong. */
#define INTERVAL_ALPHA (0.05 / 3)

/* With this many pairs, a lone outlier can be told from a slowdown that strikes some of the runs.
 */
#define OUTLIERS_SHOW 30

/* So that 102 against 100 reaches a threshold of 2%. */
#define ROUNDING 1e-9

/* The first so many pairs, each as how much worse head was: a log ratio, or, where some value is
 * not positive, a difference in units of base. */
typedef struct {
    size_t count;
    double worse[MOST_PAIRS];              /* sorted */
    double values[SIDE_COUNT][MOST_PAIRS]; /* in the order they were taken */
    bool ratios;
    double scale; /* of differences: the size of base, which may be 0 */
    double sign;  /* -1 where higher is better */
    double limit; /* the threshold, in the units of `worse` */
    double estimate;
    double alpha; /* this look's share */
} Look;

static double sample(const Metric *metric, Side side, guint pair)
{
    return g_array_index(metric->samples.values[side], double, pair);
}

static double median_of(const double *values, size_t count, double *deviation)
{
    double sorted[MOST_PAIRS];
    memcpy(sorted, values, count * sizeof *sorted);
    values_sort(sorted, count);
    if (deviation)
        *deviation = sorted_deviation(sorted, count);
    return sorted_median(sorted, count);
}

static void gather(Look *look, const Metric *metric, guint pairs)
{
    look->count = 0;
    look->ratios = true;
    for (guint pair = 0; pair < pairs; pair++) {
        double base = sample(metric, SIDE_BASE, pair), head = sample(metric, SIDE_HEAD, pair);
        if (isnan(base) || isnan(head))
            continue;
        look->values[SIDE_BASE][look->count] = base;
        look->values[SIDE_HEAD][look->count++] = head;
        look->ratios = look->ratios && base > 0 && head > 0;
    }
}

/* False if no pair has both values. */
static bool take_look(Look *look, const Metric *metric, guint pairs, double alpha)
{
    size_t index = 0; /* a trial that is cut short has its next look early */
    while (looks[index].pairs < pairs)
        index++;
    look->alpha = alpha * looks[index].share;

    gather(look, metric, pairs);
    if (look->count == 0)
        return false;
    const double *base = look->values[SIDE_BASE], *head = look->values[SIDE_HEAD];
    look->sign = metric->better == BETTER_HIGHER ? -1 : 1;
    look->scale = look->ratios ? 1 : fabs(median_of(base, look->count, NULL));
    if (look->ratios)
        look->limit = look->sign * log(MAX(1 + look->sign * metric->threshold, 0));
    else
        look->limit = look->scale > 0 ? metric->threshold : 0;

    for (size_t i = 0; i < look->count; i++) {
        double difference = (head[i] - base[i]) / (look->scale > 0 ? look->scale : 1);
        look->worse[i] = look->sign * (look->ratios ? log(head[i] / base[i]) : difference);
    }
    values_sort(look->worse, look->count);
    look->estimate = hodges_lehmann(look->worse, look->count);
    return true;
}

static bool reaches(double size, double limit)
{
    return size > 0 && size >= limit * (1 - ROUNDING);
}

/* Ranks overlook a slowdown that strikes a minority of runs, however hard. The mean does not. */
static bool mean_objects(const Look *look)
{
    double count = (double)look->count, sum = 0, squares = 0;
    for (size_t i = 0; i < look->count; i++) {
        sum += look->worse[i];
        squares += look->worse[i] * look->worse[i];
    }
    double mean = sum / count, variance = (squares - sum * mean) / (count - 1);
    return reaches(mean, look->limit) &&
           (look->count < OUTLIERS_SHOW || mean * mean > 4 * variance / count);
}

static Verdict decide(const Look *look)
{
    const double *worse = look->worse;
    size_t count = look->count;
    if (reaches(look->estimate, look->limit))
        return signed_rank_above(worse, count, look->alpha, 0) ? VERDICT_REGRESSION
                                                               : VERDICT_INCONCLUSIVE;
    if (reaches(-look->estimate, look->limit))
        return signed_rank_below(worse, count, look->alpha, 0) ? VERDICT_IMPROVEMENT
                                                               : VERDICT_INCONCLUSIVE;
    bool bounded = signed_rank_below(worse, count, INTERVAL_ALPHA, MAX(look->limit, DBL_MIN));
    return bounded && !mean_objects(look) ? VERDICT_UNCHANGED : VERDICT_INCONCLUSIVE;
}

static Verdict decide_exact(const Look *look)
{
    if (reaches(fabs(look->estimate), look->limit))
        return look->estimate > 0 ? VERDICT_REGRESSION : VERDICT_IMPROVEMENT;
    return VERDICT_UNCHANGED;
}

/* From the units of `worse` to a fraction of base. */
static double as_change(const Look *look, double worse)
{
    if (!isfinite(worse) || look->scale == 0)
        return NAN;
    return 0.0 + (look->ratios ? expm1(look->sign * worse) : look->sign * worse); /* never -0 */
}

static void summarise_side(Metric *metric, Side side, const double *values, size_t count)
{
    if (count == 0)
        return;
    double deviation;
    metric->value[side] = median_of(values, count, &deviation);
    metric->spread[side] = count > 1 ? deviation / fabs(metric->value[side]) : NAN;
}

static void summarise(Metric *metric, const Look *look)
{
    FOR_EACH_SIDE (side)
        summarise_side(metric, side, look->values[side], look->count);
    double best = as_change(look, signed_rank_lower(look->worse, look->count, INTERVAL_ALPHA));
    double worst = as_change(look, signed_rank_upper(look->worse, look->count, INTERVAL_ALPHA));
    metric->pairs = (gint64)look->count;
    metric->change = as_change(look, look->estimate);
    metric->low = look->sign > 0 ? best : worst;
    metric->high = look->sign > 0 ? worst : best;
    metric->difference =
        look->ratios ? NAN : look->sign * look->estimate * (look->scale > 0 ? look->scale : 1);

    if (!metric->gated)
        return;
    double certain = signed_rank_lower(look->worse, look->count, look->alpha);
    double likely = signed_rank_lower(look->worse, look->count, 0.05);
    metric->visible = fabs(as_change(look, 2 * look->estimate - certain - likely));
    if (metric->verdict == VERDICT_UNCHANGED && certain > 0 && !metric->note)
        metric_set_note(metric, "%s, under threshold",
                        g_str_equal(metric->unit, UNIT_SECONDS) ? "slower" : "worse");
}

static void judge_unpaired(Metric *metric, guint pairs)
{
    FOR_EACH_SIDE (side) {
        double values[MOST_PAIRS];
        size_t count = 0;
        for (guint pair = 0; pair < pairs; pair++) {
            if (!isnan(sample(metric, side, pair)))
                values[count++] = sample(metric, side, pair);
        }
        summarise_side(metric, side, values, count);
    }
    metric->pairs = 0;
    metric->verdict = metric_count(metric, SIDE_BASE) == 0   ? VERDICT_NEW
                      : metric_count(metric, SIDE_HEAD) == 0 ? VERDICT_REMOVED
                                                             : VERDICT_INCONCLUSIVE;
}

static guint previous_look(guint pairs)
{
    for (size_t i = LOOK_COUNT; i > 0; i--) {
        if (looks[i - 1].pairs < pairs)
            return looks[i - 1].pairs;
    }
    return 0;
}

/* A trial stops sooner on luck that flatters head, so the estimate of an unchanged metric leans
 * that way by a fraction of its error, which would add up to a drift. The first look is always
 * taken. */
static double unbiased_change(const Metric *metric, guint pairs)
{
    Look first;
    if (metric->verdict == VERDICT_REGRESSION || metric->verdict == VERDICT_IMPROVEMENT ||
        !take_look(&first, metric, MIN(pairs, looks[0].pairs), 0))
        return metric->change;
    return as_change(&first, first.estimate);
}

void metric_judge(Metric *metric, double alpha)
{
    guint pairs = MIN(metric->samples.first->len, MOST_PAIRS);
    Look whole, earlier;
    if (!take_look(&whole, metric, pairs, alpha)) {
        judge_unpaired(metric, pairs);
        return;
    }

    const Look *decisive = &whole;
    Verdict verdict = metric->source == SOURCE_ARTIFACT ? decide_exact(&whole) : decide(&whole);
    for (guint seen = pairs; verdict == VERDICT_INCONCLUSIVE && (seen = previous_look(seen)) &&
                             take_look(&earlier, metric, seen, alpha);) {
        if ((verdict = decide(&earlier)) != VERDICT_INCONCLUSIVE)
            decisive = &earlier;
    }
    bool undirected = metric->better == BETTER_UNKNOWN && verdict != VERDICT_UNCHANGED;
    metric->verdict = undirected ? VERDICT_INCONCLUSIVE : verdict;
    summarise(metric, decisive);
    metric->unbiased = unbiased_change(metric, pairs);
}

void metric_close(Metric *metric)
{
    if (metric->verdict != VERDICT_INCONCLUSIVE || !metric->better || metric->undecidable)
        return;

    /* It may have improved, which could not be shown, but it is no worse. */
    double worst = metric->better == BETTER_HIGHER ? -metric->low : metric->high;
    bool harmless = metric_worsening(metric) < 0 && worst < metric->threshold;

    /* Without a threshold, or a base to take it of, no bound is ever tight enough. */
    bool unbounded = metric->threshold == 0 || (isnan(metric->change) && metric->pairs > 0);
    if (harmless || unbounded)
        metric->verdict = VERDICT_UNCHANGED;
}

guint judge_next_look(guint pairs)
{
    for (size_t i = 0; i < LOOK_COUNT; i++) {
        if (looks[i].pairs > pairs)
            return looks[i].pairs;
    }
    return 0;
}

guint judge_fewest_pairs(double alpha)
{
    size_t i = 0;
    while (i + 1 < LOOK_COUNT && signed_rank_cutoff(looks[i].pairs, alpha * looks[i].share) == 0)
        i++;
    return looks[i].pairs;
}
