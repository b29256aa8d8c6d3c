#include "gate/history/spikes.h"

#include "gate/verdict/statistics.h"

#include <math.h>

#define SPIKE_DEVIATIONS 3.5

/* A larger share of the values, as in a benchmark with two speeds, is the noise itself. */
#define MOST_SPIKES 0.15

/* Neighbours on either side. Away from the ends, a level has to last for one value more. */
#define REACH 5

/* The median distance between two standard normal values. */
#define NORMAL_DISTANCE 0.954

/* Of the `size` values around `index`, or the nearest ones at either end. */
static double median_around(const double *values, guint count, guint index, guint size)
{
    size = MIN(size, count);
    return values_median(values + window_start(index, size, count), size, NULL);
}

double *spikes_remove(const double *values, guint count, double least_noise)
{
    double *clean = g_memdup2(values, count * sizeof *values);
    g_autofree double *distances = g_new(double, count - 1);
    for (guint i = 0; i + 1 < count; i++)
        distances[i] = fabs(values[i + 1] - values[i]);
    double noise = 0;
    guint spikes = 0;
    for (guint i = 0; i < count; i++) {
        guint reach = CLAMP(MIN(i, count - 1 - i), SHORTEST_LEVEL - 1, REACH);
        double median = median_around(values, count, i, 2 * reach + 1);
        if (i % REACH == 0)
            noise = median_around(distances, count - 1, i, NEIGHBOURHOOD) / NORMAL_DISTANCE;
        double limit = SPIKE_DEVIATIONS * fmax(noise, least_noise);
        if (fabs(values[i] - median) <= limit)
            continue;
        spikes++;

        /* Beside a step that median is of neither level, so a value may agree with either side. */
        double before = median_around(values, count, i - MIN(i, REACH), 2 * REACH + 1);
        double after = median_around(values, count, i + REACH, 2 * REACH + 1);
        if (fabs(values[i] - before) > limit && fabs(values[i] - after) > limit)
            clean[i] = median;
    }
    return spikes > MOST_SPIKES * count + 1 ? memcpy(clean, values, count * sizeof *clean) : clean;
}
