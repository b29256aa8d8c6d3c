#include "gate/history/paired_deltas.h"

#include "gate/history/spikes.h"
#include "gate/verdict/statistics.h"

#include <math.h>

#define FEWEST_DELTAS 8
#define OUTLIER_DEVIATIONS 6
#define LONGEST_SPIKE 2
#define REACH 20 /* points on either side */

/* How many variances a stretch has to explain to count. It is a modified Bayesian information
 * criterion, raised for few deltas as the limit of a t-test is. */
#define STRETCH_PRICE(count) (1.25 * ((count)-2) * expm1((2 * log(count) + 10) / ((count)-2)))

double deltas_deviation(const double *deltas, guint count, guint index)
{
    double near[2 * REACH + 1];
    guint size = MIN(G_N_ELEMENTS(near), count), start = window_start(index, size, count),
          known = 0;
    for (guint i = start; i < start + size; i++) {
        if (!isnan(deltas[i]))
            near[known++] = deltas[i];
    }
    values_sort(near, known);
    return known < FEWEST_DELTAS ? NAN : sorted_deviation(near, known);
}

double *deltas_limits(const double *deltas, guint count, double least)
{
    double *limits = g_new(double, count);
    for (guint i = 0; i < count; i++)
        limits[i] = fabs(deltas[i]) >= least
                        ? fmax(least, OUTLIER_DEVIATIONS * deltas_deviation(deltas, count, i))
                        : least;
    return limits;
}

void deltas_cancel_spikes(double *deltas, guint count, const double *limits)
{
    for (guint i = 0; i < count; i++) {
        for (guint j = i + 1; j < count && j <= i + LONGEST_SPIKE; j++) {
            guint larger = fabs(deltas[j]) > fabs(deltas[i]) ? j : i;
            double sum = deltas[i] + deltas[j];
            if (fabs(deltas[larger]) > limits[larger] && fabs(sum) < fabs(deltas[larger]) / 2) {
                deltas[i] = deltas[j] = 0;
                deltas[larger] = sum;
                break;
            }
        }
    }
}

/* The stretch with the largest squared sum for its length. Long ones are tried in steps of 6%. */
static Shift strongest(const double *deltas, guint count, double *strength)
{
    g_autofree double *sums = g_new0(double, count + 1);
    for (guint i = 0; i < count; i++)
        sums[i + 1] = sums[i] + deltas[i];
    Shift best = {0};
    *strength = 0;
    for (guint length = 1; length <= count; length += 1 + length / 16) {
        for (guint start = 0; start + length <= count; start++) {
            double sum = sums[start + length] - sums[start];
            if (sum * sum > *strength * length) {
                *strength = sum * sum / length;
                best = (Shift){start, start + length - 1, 0, sum};
            }
        }
    }
    return best;
}

void deltas_scan(double *deltas, guint count, double least, GArray *shifts)
{
    /* The noise comes from neighbours' differences, which a drift does not inflate. */
    double squares = 0, previous = 0, known = 0;
    for (guint i = 0; i < count; i++) {
        if (isnan(deltas[i])) {
            deltas[i] = 0;
            continue;
        }
        squares += known++ ? pow(deltas[i] - previous, 2) : 0;
        previous = deltas[i];
    }
    double variance = fmax(squares / 2 / fmax(known - 1, 1), pow(least / 100, 2)), strength;
    while (known >= FEWEST_DELTAS) {
        Shift found = strongest(deltas, count, &strength);
        if (strength <= variance * STRETCH_PRICE(known))
            return;
        found.noise = 2 * sqrt(variance * (found.last - found.first + 1));
        if (fabs(found.after) >= least)
            g_array_append_val(shifts, found);
        memset(deltas + found.first, 0, (found.last - found.first + 1) * sizeof *deltas);
    }
}
