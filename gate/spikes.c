#include "gate/spikes.h"

#include "gate/statistics.h"

#include <math.h>
#include <stdbool.h>

#define SPIKE_DEVIATIONS 3.5
#define FEW_SPIKES 0.10 /* of all values */
#define CHANCE_OF_CLUSTER 0.002

/* Spikes that amount to less noise than this are the ticks of a coarse timer. */
#define TICK_NOISE 0.015

/* Neighbours on either side. A new level has to last for one point more than this. */
#define LEAST_REACH 2
#define MOST_REACH 15

/* The 90th percentile of the distance between two standard normal values. */
#define NORMAL_DISTANCE_90 2.326

static double local_median(const double *values, guint count, guint index, guint reach)
{
    double window[2 * MOST_REACH + 1];
    guint size = MIN(2 * reach + 1, count);
    guint start = MIN(index - MIN(index, reach), count - size);
    memcpy(window, values + start, size * sizeof *window);
    values_sort(window, size);
    return sorted_median(window, size);
}

/* Counts the spikes, and writes the values without them to `clean`. */
static guint filter(const double *values, double *clean, guint count, guint reach, double noise)
{
    guint spikes = 0;
    for (guint i = 0; i < count; i++) {
        double median = local_median(values, count, i, reach);
        bool spike = fabs(values[i] - median) > SPIKE_DEVIATIONS * noise;
        clean[i] = spike ? median : values[i];
        spikes += spike;
    }
    return spikes;
}

/* Whether spikes are unlikely to be the majority of any window. */
static bool is_wide_enough(guint reach, guint spikes, guint count)
{
    double share = (double)spikes / count;
    double ways = exp(lgamma(2 * reach + 2) - lgamma(reach + 2) - lgamma(reach + 1));
    return share < 0.5 &&
           count * ways * pow(share, reach + 1) * pow(1 - share, reach) < CHANCE_OF_CLUSTER;
}

static guint reach_for(guint spikes, guint count)
{
    guint reach = LEAST_REACH;
    while (reach < MIN(MOST_REACH, count / 8) && !is_wide_enough(reach, spikes, count))
        reach++;
    return reach;
}

double spikes_remove(double *values, guint count, double least_noise)
{
    guint gaps = count - 1;
    g_autofree double *raw = g_memdup2(values, count * sizeof *values);
    g_autofree double *moves = g_new(double, gaps);
    g_autofree double *distances = g_new(double, gaps);
    for (guint i = 0; i < gaps; i++) {
        moves[i] = raw[i + 1] - raw[i];
        distances[i] = fabs(moves[i]);
    }
    values_sort(moves, gaps);
    values_sort(distances, gaps);
    double noise = fmax(sorted_deviation(moves, gaps) / G_SQRT2, least_noise);
    guint spikes = filter(raw, values, count, LEAST_REACH, noise);
    double coarse = distances[gaps * 9 / 10] / NORMAL_DISTANCE_90;
    bool crowded =
        spikes > FEW_SPIKES * count && !is_wide_enough(reach_for(spikes, count), spikes, count);
    if (spikes > 1 && coarse > noise && (crowded || coarse < TICK_NOISE)) {
        noise = coarse;
        spikes = filter(raw, values, count, LEAST_REACH, noise);
    }
    guint reach = reach_for(spikes, count);
    if (reach > LEAST_REACH)
        filter(raw, values, count, reach, noise);
    return noise;
}
