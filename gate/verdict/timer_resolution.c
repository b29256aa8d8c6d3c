#include "gate/verdict/timer_resolution.h"

#include "gate/verdict/statistics.h"

#include <math.h>

/* The last digit that was printed, given that 100 ms is more likely "100 ms" than "0.1 s". */
static double last_digit(double value)
{
    double digit = pow(1000, floor(log10(value) / 3 + 1e-9));
    while (fabs(value / digit - round(value / digit)) > 1e-6 && digit > value * 1e-6)
        digit /= 10;
    return digit;
}

double timer_resolution(const Metric *metric)
{
    const GArray *samples = metric->samples.values[SIDE_HEAD];
    if (!metric_is_time(metric) || samples->len < 2 ||
        metric_count(metric, SIDE_HEAD) != samples->len)
        return 0;

    g_autofree double *sorted = g_memdup2(samples->data, samples->len * sizeof *sorted);
    values_sort(sorted, samples->len);
    double gap = INFINITY;
    guint distinct = 1;
    for (guint i = 1; i < samples->len; i++) {
        if (sorted[i] > sorted[i - 1]) {
            gap = fmin(gap, sorted[i] - sorted[i - 1]);
            distinct++;
        }
    }
    if (distinct == 1)
        return sorted[0] > 0 ? last_digit(sorted[0]) : 0;
    return distinct <= samples->len / 2 ? gap : 0;
}
