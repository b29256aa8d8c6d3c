#include "gate/verdict/limit.h"

#include "gate/verdict/statistics.h"

#include <math.h>

/* The chance, at one look, of failing a head that is right at its limit. Seven values reach it. */
#define LIMIT_ALPHA 0.008

Outlook limit_judge(Metric *metric)
{
    double excess[MOST_PAIRS];
    size_t count = metric->better && !isnan(metric->limit)
                       ? metric_values(metric, SIDE_HEAD, excess, MOST_PAIRS)
                       : 0;
    for (size_t i = 0; i < count; i++)
        excess[i] = (metric->better == BETTER_HIGHER ? -1 : 1) * (excess[i] - metric->limit);
    values_sort(excess, count);
    if (count == 0 || sorted_median(excess, count) <= 0)
        return OUTLOOK_HARMLESS;

    bool failed = metric_fails(metric);
    metric->beyond_limit = signed_rank_lower(excess, count, LIMIT_ALPHA) > 0;
    metric->verdict = failed || metric->beyond_limit ? VERDICT_REGRESSION : VERDICT_INCONCLUSIVE;
    metric->gated = true;
    metric->derived = metric->backstop = false;
    metric->standing = STANDING_FULL;
    return excess[0] > 0 ? OUTLOOK_UNANIMOUS : OUTLOOK_SUSPECT;
}
