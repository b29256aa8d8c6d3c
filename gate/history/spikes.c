#include "gate/history/spikes.h"

#include "gate/verdict/statistics.h"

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

/* A cluster at either end has two places to happen in, where one inside has many. So the ends need
 * less reach, and a new level there shows sooner. */
typedef struct {
    guint inside, ends;
} Reach;

/* Counts the spikes, and writes the values without them to `clean`. */
static guint filter(const double *values, double *clean, guint count, Reach reach, double noise)
{
    guint spikes = 0;
    for (guint i = 0; i < count; i++) {
        bool inside = i >= reach.inside && i + reach.inside < count;
        double median = local_median(values, count, i, inside ? reach.inside : reach.ends);
        bool spike = fabs(values[i] - median) > SPIKE_DEVIATIONS * noise;
        clean[i] = spike ? median : values[i];
        spikes += spike;
    }
    return spikes;
}

/* Whether spikes are unlikely to be the majority of any of so many windows. */
static bool is_wide_enough(guint reach, double share, guint windows)
{
    double ways = exp(lgamma(2 * reach + 2) - lgamma(reach + 2) - lgamma(reach + 1));
    return share < 0.5 &&
           windows * ways * pow(share, reach + 1) * pow(1 - share, reach) < CHANCE_OF_CLUSTER;
}

static guint reach_for(double share, guint count, guint windows)
{
    guint reach = LEAST_REACH;
    while (reach < MIN(MOST_REACH, count / 8) && !is_wide_enough(reach, share, windows))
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
    const Reach least = {LEAST_REACH, LEAST_REACH};
    guint spikes = filter(raw, values, count, least, noise);
    double share = (double)spikes / count, coarse = distances[gaps * 9 / 10] / NORMAL_DISTANCE_90;
    bool crowded =
        share > FEW_SPIKES && !is_wide_enough(reach_for(share, count, count), share, count);
    if (spikes > 1 && coarse > noise && (crowded || coarse < TICK_NOISE)) {
        noise = coarse;
        share = (double)filter(raw, values, count, least, noise) / count;
    }
    Reach reach = {reach_for(share, count, count), reach_for(share, count, 2)};
    if (reach.inside > LEAST_REACH)
        filter(raw, values, count, reach, noise);
    return noise;
}
