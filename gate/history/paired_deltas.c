#include "gate/history/paired_deltas.h"

#include "gate/verdict/statistics.h"

#include <math.h>

#define FEWEST_MOVES 8
#define OUTLIER_DEVIATIONS 5
#define LONGEST_SPIKE 2
#define REACH 20 /* points on either side */

static GArray *measured(const double *moves, guint count)
{
    GArray *known = g_array_new(FALSE, FALSE, sizeof(double));
    for (guint i = 0; i < count; i++) {
        if (!isnan(moves[i]))
            g_array_append_val(known, moves[i]);
    }
    return known;
}

double *moves_limits(const double *moves, guint count, double least)
{
    double *limits = g_new(double, count);
    guint size = MIN(2 * REACH + 1, count);
    for (guint i = 0; i < count; i++) {
        limits[i] = least;
        if (!(fabs(moves[i]) >= least))
            continue;
        g_autoptr(GArray) near = measured(moves + MIN(i - MIN(i, REACH), count - size), size);
        values_sort((double *)near->data, near->len);
        if (near->len >= FEWEST_MOVES)
            limits[i] =
                fmax(least, OUTLIER_DEVIATIONS * sorted_deviation((double *)near->data, near->len));
    }
    return limits;
}

void moves_cancel_spikes(double *moves, guint count, const double *limits)
{
    for (guint i = 0; i < count; i++) {
        for (guint j = i + 1; j < count && j <= i + LONGEST_SPIKE; j++) {
            guint larger = fabs(moves[j]) > fabs(moves[i]) ? j : i;
            double sum = moves[i] + moves[j];
            if (fabs(moves[larger]) > limits[larger] && fabs(sum) < fabs(moves[larger]) / 2) {
                moves[i] = moves[j] = 0;
                moves[larger] = sum;
                break;
            }
        }
    }
}

/* From neighbours' differences, which a drift does not inflate. */
static double variance_of(const GArray *known)
{
    double squares = 0;
    for (guint i = 1; i < known->len; i++)
        squares += pow(g_array_index(known, double, i) - g_array_index(known, double, i - 1), 2);
    return squares / 2 / (known->len - 1);
}

/* How many variances a stretch has to explain: a modified BIC, widened as a t-test is where few
 * moves estimate the variance. */
static double stretch_price(guint count)
{
    double freedom = count - 2;
    return 1.25 * freedom * expm1((2 * log(count) + 10) / freedom);
}

/* The stretch with the largest squared sum for its length. Long ones are tried in steps of 6%. */
static Shift strongest(const double *moves, guint count, double *strength)
{
    g_autofree double *sums = g_new0(double, count + 1);
    for (guint i = 0; i < count; i++)
        sums[i + 1] = sums[i] + moves[i];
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

void moves_scan(double *moves, guint count, double least, GArray *shifts)
{
    g_autoptr(GArray) known = measured(moves, count);
    if (known->len < FEWEST_MOVES)
        return;
    double variance = fmax(variance_of(known), pow(least / 100, 2));
    for (guint i = 0; i < count; i++)
        moves[i] = isnan(moves[i]) ? 0 : moves[i];
    for (;;) {
        double strength;
        Shift found = strongest(moves, count, &strength);
        if (strength <= variance * stretch_price(known->len))
            return;
        found.noise = 2 * sqrt(variance * (found.last - found.first + 1));
        if (fabs(found.after) >= least)
            g_array_append_val(shifts, found);
        memset(moves + found.first, 0, (found.last - found.first + 1) * sizeof *moves);
    }
}
