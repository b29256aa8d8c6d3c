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
static double steadiness(const Pairs *pairs, double sum, double squares, guint taken)
{
    return pairs_reach(pairs, sum / taken) ? sum / sqrt(taken * squares) : 0;
}

static Showing showing_of(const Pairs *pairs, guint taken)
{
    double sum = 0, squares = 0, least = INFINITY;
    for (size_t i = 0; i < pairs->count; i++) {
        sum += fabs(pairs->worse[i]);
        squares += pairs->worse[i] * pairs->worse[i];
        least = fmin(least, fabs(pairs->worse[i]));
    }
    int sign = (pairs->worse[0] > 0) - (pairs->worse[pairs->count - 1] < 0);
    return (Showing){pairs->count == taken ? sign : 0, steadiness(pairs, sum, squares, taken),
                     steadiness(pairs, sum - 2 * least, squares, taken)};
}

/* A unanimous gain is a unanimous loss under the opposite fall. Where the chance allows two falls
 * to win, that is the second, so that a gain in one metric does not hide a loss in another. */
Unanimity unanimity_among(const GPtrArray *metrics, guint taken, double alpha)
{
    int winners = (int)fmin(ldexp(alpha, (int)taken), 2);
    if (!winners || taken > MOST_UNANIMOUS_PAIRS)
        return (Unanimity){0, INFINITY, INFINITY};

    Unanimity test = {ldexp(winners, -(int)taken)};
    FOR_EACH (const Metric, metric, metrics) {
        Pairs pairs;
        if (!metric->gated || !pairs_gather(&pairs, metric, taken))
            continue;
        Showing showing = showing_of(&pairs, MIN(taken, metric->samples.first->len));
        bool excused = showing.sign && winners == 2;
        test.worse = fmax(test.worse, showing.sign > 0 || excused ? showing.second : showing.best);
        test.better = fmax(test.better, showing.sign ? showing.second : showing.best);
    }
    return test;
}

Verdict unanimity_verdict(const Unanimity *test, const Pairs *pairs, guint taken)
{
    Showing showing = showing_of(pairs, taken);
    if (showing.sign > 0 && showing.best > test->worse)
        return VERDICT_REGRESSION;
    return showing.sign < 0 && showing.best > test->better ? VERDICT_IMPROVEMENT
                                                           : VERDICT_INCONCLUSIVE;
}

guint unanimity_fewest_pairs(double alpha)
{
    return (guint)fmin(ceil(-log2(alpha)), MOST_UNANIMOUS_PAIRS);
}
