#include "gate/history/level_shifts.h"

#include "gate/history/segments.h"
#include "gate/history/spikes.h"
#include "gate/verdict/statistics.h"

#include <math.h>
#include <stdbool.h>

#define FEWEST_VALUES 6
#define MOST_FITS 8
#define MOST_CORRELATION 0.95

/* A sequence with no noise is given a little, as a fraction of the least shift that matters. */
#define NOISE_FLOOR 0.1

/* A gap between a slope and its neighbour belongs to the slope if it is within this much noise. */
#define JOINT_DEVIATIONS 3.5

/* How many points the spike filter may move an edge by. */
#define BLUR 4

#define NEIGHBOURHOOD 20
#define CLOSE_STEPS 8 /* points apart */

/* Small shifts one way, no further apart than this many points, are one gradual shift. */
#define LONGEST_PAUSE 30

double shift_penalty(guint count)
{
    double freedom = count - 2;
    return freedom * expm1((2 * log(count) + 10) / freedom);
}

typedef struct {
    double variance;
    double long_run; /* of a mean of many, times their number: by an AR(1) model */
} Residue;

static Residue residue_of(const double *values, guint count, const GArray *segments)
{
    double squares = 0, products = 0, previous = 0, parameters = 0;
    for (guint s = 0; s < segments->len; s++) {
        const Segment *segment = &g_array_index(segments, Segment, s);
        parameters += (s > 0) + 1 + (segment->slope != 0);
        for (guint i = segment->start; i < segment->end; i++) {
            double residual = values[i] - segment_at(segment, i);
            squares += residual * residual;
            products += residual * previous;
            previous = residual;
        }
    }
    /* Each fitted parameter takes some correlation out of the residuals, so that is put back. */
    double correlation = squares > 0 ? products / squares : 0;
    correlation += (1 + 3 * correlation) * parameters / count;
    correlation = CLAMP(correlation, 0, MOST_CORRELATION);
    double variance = squares / fmax(count - parameters, 1);
    return (Residue){variance, variance * (1 + correlation) / (1 - correlation)};
}

static GArray *refine_fit(const double *values, guint count, double *noise)
{
    double variance = *noise * *noise;
    for (int fits = 1;; fits++) {
        GArray *segments = segments_fit(values, count, shift_penalty(count) * variance);
        Residue residue = residue_of(values, count, segments);
        bool plain = segments->len == 1 && g_array_index(segments, Segment, 0).slope == 0;
        if (plain || residue.long_run <= variance || fits == MOST_FITS) {
            *noise = fmax(*noise, sqrt(residue.variance));
            return segments;
        }
        variance = residue.long_run * 1.05;
        g_array_unref(segments);
    }
}

static bool is_minor(const Shift *shift, double least)
{
    return shift->last > shift->first || fabs(shift_size(shift)) < least;
}

static void add_shift(GArray *shifts, Shift shift, double least)
{
    Shift *latest = shifts->len ? &g_array_index(shifts, Shift, shifts->len - 1) : NULL;
    if (latest && is_minor(latest, least) && is_minor(&shift, least) &&
        shift_size(latest) * shift_size(&shift) > 0 &&
        shift.first <= latest->last + LONGEST_PAUSE) {
        latest->last = shift.last;
        latest->after = shift.after;
    } else {
        g_array_append_val(shifts, shift);
    }
}

static bool joined(const Segment *left, const Segment *right, double noise)
{
    double slope = fmax(fabs(left->slope), fabs(right->slope));
    double gap = right->level - segment_at(left, left->end - 1);
    return slope > 0 && fabs(gap) < JOINT_DEVIATIONS * noise + 2 * slope;
}

static void read_segments(GArray *shifts, const GArray *segments, double noise, double least)
{
    for (guint s = 0; s < segments->len; s++) {
        const Segment *piece = &g_array_index(segments, Segment, s);
        double before = s > 0 ? segment_at(piece - 1, piece->start - 1) : piece->level;
        if (s > 0 && !joined(piece - 1, piece, noise)) {
            add_shift(shifts, (Shift){piece->start, piece->start, before, piece->level}, least);
            before = piece->level;
        }
        if (piece->slope == 0)
            continue;
        bool lands =
            s + 1 < segments->len && piece[1].slope == 0 && joined(piece, piece + 1, noise);
        bool moves_at_once = (piece->level - before) / piece->slope > 0.5;
        add_shift(shifts,
                  (Shift){piece->start + !moves_at_once, piece->end - 1, before,
                          lands ? piece[1].level : segment_at(piece, piece->end - 1)},
                  least);
    }
}

/* The filter blurs an edge that has a spike beside it, so a step is placed anew on the raw values,
 * by a squared error in which a spike counts the same against either level. */
static void sharpen(Shift *step, const double *values, guint from, guint to, double noise)
{
    double cap = pow(JOINT_DEVIATIONS * noise, 2), error = 0, least_error = INFINITY;
    guint found = step->first;
    to = MIN(to, found + BLUR);
    for (guint i = MAX(from, found - MIN(found, BLUR)); i <= to; i++) {
        if (error < least_error || (error == least_error && i <= found)) {
            least_error = error;
            step->first = step->last = i;
        }
        error += fmin(pow(values[i] - step->before, 2), cap) -
                 fmin(pow(values[i] - step->after, 2), cap);
    }
}

/* The noise from one value to the next, among those from `start` on or, at the end, the last. */
static double local_noise(const double *values, guint count, guint start)
{
    double moves[NEIGHBOURHOOD];
    start = MIN(start, count - NEIGHBOURHOOD - 1);
    for (guint i = 0; i < NEIGHBOURHOOD; i++)
        moves[i] = values[start + i + 1] - values[start + i];
    values_sort(moves, NEIGHBOURHOOD);
    return sorted_deviation(moves, NEIGHBOURHOOD) / G_SQRT2;
}

/* The level before a shift reaches back to this point. */
static guint level_start(const GArray *shifts, guint index)
{
    return index > 0 ? g_array_index(shifts, Shift, index - 1).last : 0;
}

/* The level after it ends before this one. */
static guint level_end(const GArray *shifts, guint index, guint count)
{
    return index + 1 < shifts->len ? g_array_index(shifts, Shift, index + 1).first : count;
}

/* A machine can be quiet for months and then noisy, so a shift has to stand out where it is. */
static bool stands_out(const GArray *shifts, guint index, const double *values, guint count)
{
    if (count <= 2 * NEIGHBOURHOOD)
        return true;
    const Shift *shift = &g_array_index(shifts, Shift, index);
    double noise = fmax(local_noise(values, count, shift->first - MIN(shift->first, NEIGHBOURHOOD)),
                        local_noise(values, count, shift->last));
    double slope = (shift->last - shift->first) / 6.0; /* what it is worth on either side */
    double before = shift->first - level_start(shifts, index) + slope;
    double after = level_end(shifts, index, count) - shift->last + slope;
    return pow(shift_size(shift), 2) * before * after / (before + after) >
           shift_penalty(count) * noise * noise;
}

/* Two steps one way are one, at the larger's place, if the level between is too short to be sure
 * of. Apart, neither might stand out, however large their sum. */
static void join_close_steps(GArray *shifts, const double *values, guint count)
{
    for (guint i = shifts->len; i-- > 1;) {
        Shift *late = &g_array_index(shifts, Shift, i), *early = late - 1;
        if (late->last - early->first >= CLOSE_STEPS || shift_size(early) * shift_size(late) < 0 ||
            (stands_out(shifts, i - 1, values, count) && stands_out(shifts, i, values, count)))
            continue;
        guint place = fabs(shift_size(late)) > fabs(shift_size(early)) ? late->first : early->first;
        *early = (Shift){place, place, early->before, late->after};
        g_array_remove_index(shifts, i);
    }
}

GArray *shifts_find(const double *values, guint count, double least, double *noise)
{
    GArray *shifts = g_array_new(FALSE, FALSE, sizeof(Shift));
    *noise = 0;
    if (count < FEWEST_VALUES)
        return shifts;
    g_autofree double *clean = g_memdup2(values, count * sizeof *values);
    *noise = spikes_remove(clean, count, NOISE_FLOOR * least);
    g_autoptr(GArray) segments = refine_fit(clean, count, noise);
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(Shift));
    read_segments(found, segments, *noise, least);
    join_close_steps(found, values, count);
    for (guint i = 0; i < found->len; i++) {
        Shift shift = g_array_index(found, Shift, i);
        if (fabs(shift_size(&shift)) < least || !stands_out(found, i, values, count))
            continue;
        guint from = level_start(shifts, shifts->len) + 1, to = level_end(found, i, count) - 1;
        if (shift.first == shift.last)
            sharpen(&shift, values, from, to, *noise);
        g_array_append_val(shifts, shift);
    }
    return shifts;
}
