#include "gate/verdict/statistics.h"

#include "util/list.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#define DEVIATIONS_PER_MAD 1.4826
#define FLIP_STEPS 1000
#define MOST_COUNTED 256
#define CAPPED_FROM 30

static int ascending(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;
    return ORDER(x, y);
}

void values_sort(double *values, size_t count)
{
    if (count > 1)
        qsort(values, count, sizeof *values, ascending);
}

double sorted_median(const double *sorted, size_t count)
{
    return sorted[(count - 1) / 2] / 2 + sorted[count / 2] / 2;
}

double sorted_deviation(const double *sorted, size_t count)
{
    double median = sorted_median(sorted, count);
    g_autofree double *distances = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        distances[i] = fabs(sorted[i] - median);
    values_sort(distances, count);
    return DEVIATIONS_PER_MAD * sorted_median(distances, count);
}

/* What the value of this rank counts for. */
static size_t weight(size_t rank, size_t count)
{
    return count < CAPPED_FROM ? rank : MIN(rank, count / 3);
}

static size_t total_weight(size_t count)
{
    size_t cap = weight(count, count);
    return cap * (cap + 1) / 2 + (count - cap) * cap;
}

typedef struct {
    size_t at_most;      /* the weight of the values that are no more than half the pivot */
    double below, above; /* the nearest pairwise sums, between which that stays the same */
} Split;

/* Walks inwards. Whichever end is farther from half the pivot has the highest rank that is left. */
static Split split_sums(const double *sorted, size_t count, double pivot)
{
    Split split = {0, -INFINITY, INFINITY};
    for (size_t i = 0, end = count; i < end;) {
        double sum = sorted[i] + sorted[end - 1];
        if (sum > pivot) {
            split.above = MIN(split.above, sum);
            end--;
        } else {
            split.below = MAX(split.below, sum);
            split.at_most += weight(end - i++, count);
        }
    }
    return split;
}

/* Bisects on the value. Both ends are always real sums, so they meet at the exact answer. */
double walsh_select(const double *sorted, size_t count, size_t rank)
{
    double low = 2 * sorted[0], high = 2 * sorted[count - 1];
    while (low < high) {
        double middle = low / 2 + high / 2;
        Split split = split_sums(sorted, count, middle < high ? middle : low);
        if (split.at_most >= rank)
            high = split.below;
        else
            low = split.above;
    }
    return low / 2;
}

double hodges_lehmann(const double *sorted, size_t count)
{
    size_t total = total_weight(count);
    double lower = walsh_select(sorted, count, (total + 1) / 2);
    return total % 2 ? lower : (lower + walsh_select(sorted, count, total / 2 + 1)) / 2;
}

/* P(W <= w) over the lower half, where W adds the weight of each rank on the toss of a coin. */
static double *signed_rank_distribution(size_t count)
{
    size_t half = total_weight(count) / 2;
    double *chance = g_new0(double, half + 1);
    chance[0] = ldexp(1, -(int)count);
    for (size_t rank = 1; rank <= count; rank++) {
        for (size_t step = weight(rank, count), w = half; w >= step; w--)
            chance[w] += chance[w - step];
    }
    for (size_t w = 1; w <= half; w++)
        chance[w] += chance[w - 1];
    return chance;
}

/* The normal curve has the heavier tails of the two. */
static double signed_rank_chance(size_t count, size_t w)
{
    static double *known[MOST_COUNTED + 1];
    if (count <= MOST_COUNTED) {
        known[count] = known[count] ? known[count] : signed_rank_distribution(count);
        return known[count][w];
    }
    double cap = (double)weight(count, count);
    double squares = cap * (cap + 1) * (2 * cap + 1) / 6 + ((double)count - cap) * cap * cap;
    return erfc(((double)total_weight(count) / 2 - (double)w - 0.5) / sqrt(squares / 2)) / 2;
}

size_t signed_rank_cutoff(size_t count, double alpha)
{
    g_assert(alpha < 0.5);
    size_t low = 0, high = total_weight(count) / 2;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (signed_rank_chance(count, middle) <= alpha)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

double signed_rank_lower(const double *sorted, size_t count, double alpha)
{
    size_t rank = signed_rank_cutoff(count, alpha);
    return rank ? walsh_select(sorted, count, rank) : -INFINITY;
}

double signed_rank_upper(const double *sorted, size_t count, double alpha)
{
    size_t rank = signed_rank_cutoff(count, alpha);
    return rank ? walsh_select(sorted, count, total_weight(count) + 1 - rank) : INFINITY;
}

double sign_flip_z(const double *values, size_t count)
{
    double sum = 0, squares = DBL_MIN;
    for (size_t i = 0; i < count; i++) {
        sum += values[i];
        squares += values[i] * values[i];
    }
    return sum / sqrt(squares);
}

double sign_flip_chance(const double *values, size_t count)
{
    if (count > MOST_COUNTED) /* Hoeffding's bound */
        return exp(-pow(fmax(sign_flip_z(values, count), 0), 2) / 2);
    double largest = DBL_MIN;
    for (size_t i = 0; i < count; i++)
        largest = fmax(largest, fabs(values[i]));
    size_t against = 0;
    for (size_t i = 0; i < count; i++)
        against += values[i] < 0 ? lround(-values[i] / largest * FLIP_STEPS) : 0;

    /* chance[w] is that of the negative values adding up to -w. */
    g_autofree double *chance = g_new0(double, against + 1);
    chance[0] = 1;
    for (size_t i = 0; i < count; i++) {
        size_t size = lround(fabs(values[i]) / largest * FLIP_STEPS);
        for (size_t w = against + 1; w-- > 0;)
            chance[w] = (chance[w] + (w >= size ? chance[w - size] : 0)) / 2;
    }
    return values_mean(chance, against + 1) * (double)(against + 1);
}

double student_margin(const double *values, size_t count, bool strict)
{
    static const double quantiles[][STUDENT_MOST + 1] = {
        [false] = {[STUDENT_FEWEST] = 5.841, 4.604, 4.032, 3.707, 3.499, 3.355},
        [true] = {[STUDENT_FEWEST] = 7.0, 6.4, 6.0, 5.7, 5.5, 5.3}};
    g_assert(count <= STUDENT_MOST);
    if (count < STUDENT_FEWEST)
        return INFINITY;
    double mean = values_mean(values, count), squares = 0;
    for (size_t i = 0; i < count; i++)
        squares += (values[i] - mean) * (values[i] - mean);
    return quantiles[strict][count] * sqrt(squares / (double)(count * (count - 1)));
}

double values_mean(const double *values, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    return sum / (double)count;
}

double values_median(const double *values, size_t count, double *deviation)
{
    g_autofree double *sorted = g_memdup2(values, count * sizeof *values);
    values_sort(sorted, count);
    if (deviation)
        *deviation = sorted_deviation(sorted, count);
    return sorted_median(sorted, count);
}

double values_middle_mean(const double *values, size_t count)
{
    g_autofree double *sorted = g_memdup2(values, count * sizeof *values);
    size_t outer = (count + 1) / 4;
    values_sort(sorted, count);
    return values_mean(sorted + outer, count - 2 * outer);
}
