#include "gate/history/segments.h"

#include "gate/history/spikes.h"

#include <math.h>

/* How many variances a cut has to explain to be made: the Bayesian information criterion, and a
 * margin that keeps flat sequences uncut. It is raised where few values show the noise. */
#define CUT_PRICE(count) ((2 * log(count) + 10) * (1 + 4.0 / (count)))
#define SLOPE_PRICE 0.7 /* of a cut's, since a slope has no place to choose */
#define SHORTEST_SLOPE 8

/* The most that wandering multiplies the price by: twice what an autocorrelation of 0.8 comes to,
 * and less in a short sequence, where anything that lasts so long is a level. */
#define MOST_WANDER(count) fmin(100, count)

/* Where nothing changes PELT prunes nothing, and is quadratic. So only this many places are kept in
 * mind as the start of the last segment: the latest, and the most promising of the others. */
#define MOST_STARTS 96
#define LATEST_STARTS 32

/* What is known of the values before an index. */
typedef struct {
    double weight, x, xx, y, xy; /* weighted sums, in which x is an index and y a value */
    double cost;                 /* of their best description, less their sum of squares */
    Segment last;                /* that description's last segment */
} Prefix;

/* Fits by least squares, and gives how much that explains, after the price of a slope. */
static inline double fit(const Prefix *prefixes, Segment *segment, double price)
{
    const Prefix *from = &prefixes[segment->start], *to = &prefixes[segment->end];
    double weight = to->weight - from->weight;
    double x = (to->x - from->x) / weight, y = (to->y - from->y) / weight;
    double tilt = to->xy - from->xy - weight * x * y, width = to->xx - from->xx - weight * x * x;
    double slope = segment->end - segment->start < SHORTEST_SLOPE ? 0 : tilt / width;
    double gain = slope * tilt - SLOPE_PRICE * price;
    segment->slope = gain > 0 ? slope : 0;
    segment->level = y - segment->slope * (x - segment->start);
    return weight * y * y + (gain > 0 ? gain : 0);
}

/* Describes the values before `end`, and gives the number of starts that are still worth trying. */
static guint extend(Prefix *prefixes, guint end, guint *starts, guint count, double price)
{
    double costs[MOST_STARTS];
    Prefix *best = &prefixes[end];
    guint worst = 0, kept = 0;
    for (guint i = 0; i < count; i++) {
        Segment segment = {starts[i], end};
        costs[i] = prefixes[segment.start].cost + price - fit(prefixes, &segment, price);
        if (i == 0 || costs[i] < best->cost) {
            best->cost = costs[i];
            best->last = segment;
        }
        if (i + LATEST_STARTS < count && costs[i] > costs[worst])
            worst = i;
    }
    if (count == MOST_STARTS)
        costs[worst] = INFINITY;
    for (guint i = 0; i < count; i++) {
        if (costs[i] < best->cost + (1 + SLOPE_PRICE) * price)
            starts[kept++] = starts[i];
    }
    return kept;
}

static GArray *cut(Prefix *prefixes, guint count, double price)
{
    guint starts[MOST_STARTS] = {0}, start_count = 1;
    for (guint end = SHORTEST_LEVEL; end <= count; end++) {
        if (end >= 2 * SHORTEST_LEVEL)
            starts[start_count++] = end - SHORTEST_LEVEL;
        start_count = extend(prefixes, end, starts, start_count, price);
    }
    GArray *segments = g_array_new(FALSE, FALSE, sizeof(Segment));
    for (guint end = count; end > 0; end = prefixes[end].last.start)
        g_array_prepend_val(segments, prefixes[end].last);
    return segments;
}

/* The noise near `index`, from the differences between neighbours, which a slope hardly affects.
 * The largest difference may be a step, so the second largest takes its place. */
static double variance_around(const double *values, guint count, guint index)
{
    guint size = MIN(NEIGHBOURHOOD, count - 1), start = window_start(index, size, count - 1);
    double squares = 0, largest = 0, second = 0;
    for (guint i = start; i < start + size; i++) {
        double square = pow(values[i + 1] - values[i], 2), lesser = MIN(square, largest);
        squares += lesser;
        second = MAX(second, lesser);
        largest = MAX(largest, square);
    }
    return (squares + second) / (2 * size);
}

/* Sets each segment's scatter. Gives the long-run variance of the weighted errors, as in an
 * autoregression: 1 for noise that does not wander. */
static double wander_left(const double *values, const double *weights, guint count,
                          GArray *segments)
{
    double squares = 0, products = 0, previous = 0, parameters = 0;
    for (guint s = 0; s < segments->len; s++) {
        Segment *segment = &g_array_index(segments, Segment, s);
        parameters += (s > 0) + 1 + (segment->slope != 0);
        double own_squares = 0;
        for (guint i = segment->start; i < segment->end; i++) {
            double error = values[i] - segment_at(segment, i), weighted = error * sqrt(weights[i]);
            own_squares += error * error;
            squares += weighted * weighted;
            products += weighted * previous;
            previous = weighted;
        }
        segment->scatter = sqrt(own_squares / (segment->end - segment->start));
    }
    /* Fitting takes correlation out of the errors. The usual correction is for parameters that were
     * given, so it is tripled for cuts, which were chosen. */
    double correlation = squares > 0 ? products / squares : 0;
    correlation += 3 * (1 + 3 * correlation) * parameters / count;
    correlation = CLAMP(correlation, 0, 0.99);
    return squares / (count - parameters) * (1 + correlation) / (1 - correlation);
}

GArray *segments_fit(const double *values, guint count, double least_noise)
{
    g_autofree double *weights = g_new(double, count);
    g_autofree Prefix *prefixes = g_new0(Prefix, count + 1);
    for (guint i = 0; i < count; i++) {
        double weight = weights[i] = 1 / (variance_around(values, count, i) + pow(least_noise, 2));
        const Prefix *sums = &prefixes[i];
        prefixes[i + 1] =
            (Prefix){sums->weight + weight, sums->x + weight * i, sums->xx + weight * i * i,
                     sums->y + weight * values[i], sums->xy + weight * i * values[i]};
    }
    for (double wander = 1;;) {
        GArray *segments = cut(prefixes, count, wander * CUT_PRICE(count));
        double left = wander_left(values, weights, count, segments);
        if (left <= wander || wander >= MOST_WANDER(count))
            return segments;
        wander = fmin(1.05 * left, MOST_WANDER(count));
        g_array_unref(segments);
    }
}
