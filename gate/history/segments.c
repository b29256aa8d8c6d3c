#include "gate/history/segments.h"

#include "gate/history/spikes.h"

#include <math.h>
#include <stdbool.h>

/* Twice the log-likelihood that a cut has to gain: the BIC, and a margin that keeps flat
 * sequences uncut. A slope has no place to choose, so its price does not grow. */
#define CUT_PRICE(count) (2 * log(count) + 10)
#define SLOPE_PRICE 14
#define SHORTEST_SLOPE 8

/* Noise forgets its past in about a twentieth of the sequence. */
#define MOST_CORRELATION(count) ((count) / ((count) + 20.0))

/* A cut is tested on this many values on either side, then on twice as many, and so on. */
#define LEAST_REACH (NEIGHBOURHOOD / 2)

/* Gains this close are a tie. Otherwise a smooth curve would lose only one cut in each round. */
#define TIE 0.1

/* Sums over the values before an index, from which any segment is fitted in constant time. */
typedef struct {
    double values, moments; /* of value, and of value × index */
} Sums;

typedef struct {
    const double *values;
    const Sums *sums;
    double least_noise, price, most_correlation;
} Sequence;

/* Fits by least squares, and gives how much of the sum of squares that explains. */
static inline double fit(const Sequence *sequence, Segment *segment, bool sloped)
{
    const Sums *from = &sequence->sums[segment->start], *to = &sequence->sums[segment->end];
    double length = segment->end - segment->start, sum = to->values - from->values;
    double tilt = to->moments - from->moments - sum * (segment->start + (length - 1) / 2);
    sloped = sloped && length >= SHORTEST_SLOPE;
    segment->slope = sloped ? 12 * tilt / (length * (length * length - 1)) : 0;
    double mean = sum / length;
    segment->level = mean - segment->slope * (length - 1) / 2;
    return sum * mean + segment->slope * tilt;
}

/* The variance that adjacent segments leave, once each error is predicted from the one before. */
static double variance_left(const Sequence *sequence, const Segment *segments, guint count)
{
    double squares = 0, edge_squares = 0, products = 0;
    for (const Segment *segment = segments; segment < segments + count; segment++) {
        double first = sequence->values[segment->start] - segment->level, previous = 0;
        for (guint i = segment->start; i < segment->end; i++) {
            double error = sequence->values[i] - segment_at(segment, i);
            squares += error * error;
            products += error * previous;
            previous = error;
        }
        edge_squares += first * first + previous * previous;
    }
    double inner_squares = squares - edge_squares;
    double share =
        inner_squares > 0 ? CLAMP(products / inner_squares, 0, sequence->most_correlation) : 0;
    double left = squares - 2 * share * products + share * share * inner_squares;
    return left / (segments[count - 1].end - segments->start) + pow(sequence->least_noise, 2);
}

/* How badly adjacent segments describe their values, as twice a log-likelihood. */
static double cost_of(const Sequence *sequence, const Segment *segments, guint count)
{
    double freedom = segments[count - 1].end - segments->start - 2;
    double cost = freedom * log(variance_left(sequence, segments, count));
    for (guint i = 0; i < count; i++)
        cost += segments[i].slope != 0 ? SLOPE_PRICE : 0;
    return cost;
}

/* Makes a segment flat or straight, whichever costs less, and gives that cost. */
static double fit_one(const Sequence *sequence, Segment *segment)
{
    Segment straight = *segment;
    fit(sequence, segment, false);
    fit(sequence, &straight, true);
    double flat_cost = cost_of(sequence, segment, 1), cost = cost_of(sequence, &straight, 1);
    *segment = cost < flat_cost ? straight : *segment;
    return fmin(cost, flat_cost);
}

/* The same for two segments in place of `whole`, cut anywhere from `first` to `last`. */
static double fit_two(const Sequence *sequence, Segment whole, guint first, guint last,
                      Segment best[2])
{
    double least_cost = INFINITY;
    for (int slopes = 0; slopes < 4; slopes++) {
        if ((slopes & 1 && last - whole.start < SHORTEST_SLOPE) ||
            (slopes & 2 && whole.end - first < SHORTEST_SLOPE))
            continue;
        Segment pair[2] = {0};
        double most = 0;
        for (guint cut = first; cut <= last; cut++) {
            Segment tried[2] = {{whole.start, cut}, {cut, whole.end}};
            double explained =
                fit(sequence, &tried[0], slopes & 1) + fit(sequence, &tried[1], slopes & 2);
            if (cut == first || explained > most) {
                most = explained;
                memcpy(pair, tried, sizeof pair);
            }
        }
        double cost = cost_of(sequence, pair, 2);
        if (slopes == 0 || cost < least_cost) {
            least_cost = cost;
            memcpy(best, pair, sizeof pair);
        }
    }
    return least_cost;
}

/* What a cut gains. A short, noisy side does not get to borrow a long, quiet side's precision. */
static double gain_of(const Sequence *sequence, Segment whole, guint cut)
{
    Segment pair[2];
    double gain = fit_one(sequence, &whole) - fit_two(sequence, whole, cut, cut, pair);
    const Segment *shorter = &pair[cut - whole.start > whole.end - cut];
    return gain / fmax(variance_left(sequence, shorter, 1) / variance_left(sequence, pair, 2), 1);
}

typedef struct {
    guint at;
    guint start, end; /* the neighbours between which it was last placed */
    double gain;      /* in prices of a cut */
} Cut;

static Cut best_cut(const Sequence *sequence, guint start, guint end)
{
    Segment pair[2];
    fit_two(sequence, (Segment){start, end}, start + SHORTEST_LEVEL, end - SHORTEST_LEVEL, pair);
    Cut cut = {pair[1].start, start, end, -INFINITY};
    for (guint reach = LEAST_REACH;; reach *= 2) {
        Segment near = {cut.at - MIN(cut.at - start, reach), cut.at + MIN(end - cut.at, reach)};
        cut.gain = fmax(cut.gain, gain_of(sequence, near, cut.at) / sequence->price);
        if (near.start == start && near.end == end)
            return cut;
    }
}

/* `cuts` has a fixed one at either end. A cut that moves disturbs the one before: hence twice. */
static void place_cuts(const Sequence *sequence, Cut *cuts, guint count)
{
    for (int pass = 0; pass < 2; pass++) {
        for (Cut *cut = cuts + 1; cut < cuts + count - 1; cut++) {
            if (cut->start != cut[-1].at || cut->end != cut[1].at)
                *cut = best_cut(sequence, cut[-1].at, cut[1].at);
        }
    }
}

/* Drops those that gain too little and no more than their neighbours, but never two in a row. Gives
 * the number that are left. */
static guint drop_weak_cuts(Cut *cuts, guint count)
{
    guint kept = 0;
    double previous = INFINITY;
    bool dropped = false;
    for (guint i = 0; i < count; i++) {
        double gain = cuts[i].gain;
        dropped = !dropped && gain < 1 && gain <= TIE + fmin(previous, cuts[i + 1].gain);
        previous = gain;
        if (!dropped)
            cuts[kept++] = cuts[i];
    }
    return kept;
}

static Segment describe(const Sequence *sequence, guint start, guint end)
{
    Segment segment = {start, end};
    fit_one(sequence, &segment);
    double squares = 0;
    for (guint i = start; i < end; i++)
        squares += pow(sequence->values[i] - segment_at(&segment, i), 2);
    segment.scatter = sqrt(squares / (end - start));
    return segment;
}

GArray *segments_fit(const double *values, guint count, double least_noise)
{
    g_autofree Sums *sums = g_new0(Sums, count + 1);
    for (guint i = 0; i < count; i++)
        sums[i + 1] = (Sums){sums[i].values + values[i], sums[i].moments + values[i] * i};
    Sequence sequence = {values, sums, least_noise, CUT_PRICE(count), MOST_CORRELATION(count)};

    guint left = count / SHORTEST_LEVEL + 1;
    g_autofree Cut *cuts = g_new(Cut, left);
    for (guint i = 0; i < left; i++)
        cuts[i] = (Cut){i + 1 < left ? i * SHORTEST_LEVEL : count, .gain = INFINITY};
    for (guint before = 0; left != before; left = drop_weak_cuts(cuts, before)) {
        before = left;
        place_cuts(&sequence, cuts, left);
    }

    GArray *segments = g_array_new(FALSE, FALSE, sizeof(Segment));
    for (guint i = 0; i + 1 < left; i++) {
        Segment segment = describe(&sequence, cuts[i].at, cuts[i + 1].at);
        g_array_append_val(segments, segment);
    }
    return segments;
}
