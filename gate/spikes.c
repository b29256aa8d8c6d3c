#include "gate/spikes.h"

#include "gate/statistics.h"

#include <math.h>
#include <stdbool.h>

#define SPIKE_DEVIATIONS 3.5
#define MOST_SPIKES 0.12 /* of all values */
#define CHANCE_OF_CLUSTER 0.002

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

/* The narrowest window in which spikes are unlikely to be the majority anywhere. */
static guint reach_for(guint spikes, guint count)
{
    double share = (double)spikes / count;
    guint reach = LEAST_REACH;
    for (; reach < MIN(MOST_REACH, count / 8); reach++) {
        double ways = exp(lgamma(2 * reach + 2) - lgamma(reach + 2) - lgamma(reach + 1));
        if (count * ways * pow(share, reach + 1) * pow(1 - share, reach) < CHANCE_OF_CLUSTER)
            break;
    }
    return reach;
}

double spikes_remove(double *values, guint count, double least_noise)
{
    guint gaps = count - 1;
    g_autofree double *raw = g_memdup2(values, count * sizeof *values);
    g_autofree double *moves = g_new(double, gaps);
    for (guint i = 0; i < gaps; i++)
        moves[i] = raw[i + 1] - raw[i];
    values_sort(moves, gaps);
    double noise = fmax(sorted_deviation(moves, gaps) / G_SQRT2, least_noise);
    guint spikes = filter(raw, values, count, LEAST_REACH, noise);
    if (spikes > 1 && spikes > MOST_SPIKES * count) {
        for (guint i = 0; i < gaps; i++)
            moves[i] = fabs(moves[i]);
        values_sort(moves, gaps);
        noise = fmax(noise, moves[gaps * 9 / 10] / NORMAL_DISTANCE_90);
        spikes = filter(raw, values, count, LEAST_REACH, noise);
    }
    guint reach = reach_for(spikes, count);
    if (reach > LEAST_REACH)
        filter(raw, values, count, reach, noise);
    return noise;
}
