#include "gate/verdict/limit.h"

#include "gate/verdict/statistics.h"

#include <math.h>

/* How far each of head's first `most` values is beyond the limit, sorted. Says how many. */
static size_t excess_of(const Metric *metric, guint most, double *excess)
{
    size_t count = metric->better && !isnan(metric->limit)
                       ? metric_values(metric, SIDE_HEAD, excess, most)
                       : 0;
    for (size_t i = 0; i < count; i++)
        excess[i] = (metric->better == BETTER_HIGHER ? -1 : 1) * (excess[i] - metric->limit);
    values_sort(excess, count);
    return count;
}

bool limit_looks_broken(const Metric *metric)
{
    double excess[MOST_PAIRS];
    size_t count = excess_of(metric, MOST_PAIRS, excess);
    return count && sorted_median(excess, count) > 0;
}

Outlook limit_judge(Metric *metric, const Looks *looks)
{
    if (!limit_looks_broken(metric))
        return OUTLOOK_HARMLESS;
    double excess[MOST_PAIRS];
    bool unanimous = false;
    for (const Look *look = looks->taken; look < looks->taken + looks->count; look++) {
        size_t count = excess_of(metric, look->pairs, excess);
        metric->beyond_limit |= count && signed_rank_lower(excess, count, look->each) > 0;
        unanimous = count && excess[0] > 0;
    }
    bool fails = metric->beyond_limit || metric_fails(metric);
    metric->verdict = fails ? VERDICT_REGRESSION : VERDICT_INCONCLUSIVE;
    return unanimous ? OUTLOOK_UNANIMOUS : OUTLOOK_SUSPECT;
}
