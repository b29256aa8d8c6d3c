#include "gate/verdict/unanimity.h"

#include "util/list.h"

#include <math.h>

/* With more, the ranks of each metric alone do as well. */
#define MOST_UNANIMOUS_PAIRS 24

/* How a metric does under the fall of the coins that suits it best, and under the next best. */
typedef struct {
    int sign; /* 1 if every pair is worse, -1 if every one is better, else 0 */
    double best, second;
} Showing;

/* The mean over the root mean square: 1 when all pairs agree exactly. 0 under the threshold. */
static double steadiness(const Pairs *pairs, double from, double sum, double squares, guint taken)
{
    return pairs_reach(pairs, from + sum / taken) ? sum / sqrt(taken * squares) : 0;
}

/* With each pair counted `from` zero or from the margin. */
static Showing showing_of(const Pairs *pairs, double from, guint taken)
{
    double sum = 0, squares = 0, least = INFINITY;
    for (size_t i = 0; i < pairs->count; i++) {
        double size = fabs(pairs->worse[i] - from);
        sum += size;
        squares += size * size;
        least = fmin(least, size);
    }
    int sign = (pairs->worse[0] > from) - (pairs->worse[pairs->count - 1] < from);
    return (Showing){pairs->count == taken ? sign : 0, steadiness(pairs, from, sum, squares, taken),
                     steadiness(pairs, from, sum - 2 * least, squares, taken)};
}

/* Flipping every sign turns a gain into a loss. Where the chance allows two falls to win, that is
 * the second, so that a gain in one metric does not hide a loss in another. Counted from the
 * margin, any steady metric looks like a gain, and is no rival. */
Unanimity unanimity_among(const GPtrArray *metrics, guint taken, double alpha)
{
    int winners = (int)fmin(ldexp(alpha, (int)taken), 2);
    if (!winners || taken > MOST_UNANIMOUS_PAIRS)
        return (Unanimity){0, INFINITY, INFINITY, INFINITY};

    Unanimity test = {ldexp(winners, -(int)taken)};
    FOR_EACH (const Metric, metric, metrics) {
        Pairs pairs;
        if (!metric->gated || !pairs_gather(&pairs, metric, taken))
            continue;
        guint own = MIN(taken, metric->samples.first->len);
        Showing showing = showing_of(&pairs, 0, own),
                beyond = showing_of(&pairs, pairs.margin, own);
        bool excused = showing.sign && winners == 2;
        test.worse = fmax(test.worse, showing.sign > 0 || excused ? showing.second : showing.best);
        test.better = fmax(test.better, showing.sign ? showing.second : showing.best);
        if (beyond.sign >= 0)
            test.beyond = fmax(test.beyond, beyond.sign ? beyond.second : beyond.best);
    }
    return test;
}

Verdict unanimity_verdict(const Unanimity *test, const Pairs *pairs, guint taken)
{
    Showing showing = showing_of(pairs, 0, taken), beyond = showing_of(pairs, pairs->margin, taken);
    if (beyond.sign > 0 && showing.best > test->worse && beyond.best > test->beyond)
        return VERDICT_REGRESSION;
    bool gains = showing.sign < 0 && pairs->worse[pairs->count - 1] < -pairs->margin;
    return gains && showing.best > test->better ? VERDICT_IMPROVEMENT : VERDICT_INCONCLUSIVE;
}

guint unanimity_fewest_pairs(double alpha)
{
    return (guint)fmin(ceil(-log2(alpha)), MOST_UNANIMOUS_PAIRS);
}
