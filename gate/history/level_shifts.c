#include "gate/history/level_shifts.h"

#include "gate/history/segments.h"
#include "gate/history/spikes.h"

#include <math.h>
#include <stdbool.h>

/* A sequence with no noise is given a little, as a fraction of the least shift that matters. */
#define NOISE_FLOOR 0.1

/* A gap beside a slope is part of the slope, unless it is larger than this much noise. */
#define GAP_DEVIATIONS 3.5

/* The log-likelihood by which the raw values must keep to their own side of a shift. */
#define SEPARATION_PRICE(count) (log(count) + 3)
#define LEAST_REACH (NEIGHBOURHOOD / 2)

typedef struct {
    const double *values, *fitted;
    guint count;
} Fit;

static double x_log_x(double x)
{
    return x > 0 ? x * log(x) : 0;
}

static double entropy(double a, double b)
{
    return x_log_x(a + b) - x_log_x(a) - x_log_x(b);
}

static bool is_past_halfway(const Shift *shift, double value)
{
    return (value - (shift->before + shift->after) / 2) * shift_size(shift) > 0;
}

/* A G-test of whether the raw values are past halfway more often after the shift than before it. It
 * counts the segments from `left` to `right`, and at least LEAST_REACH values on each side. It
 * skips those where the fit itself is on the other side of halfway, as after another shift. A shift
 * that every value agrees with needs no test. */
static bool separates(const Fit *fit, const Shift *shift, const Segment *left, const Segment *right)
{
    guint start = MIN(left->start, shift->first - MIN(shift->first, LEAST_REACH));
    guint end = MAX(right->end, MIN(shift->last + LEAST_REACH, fit->count));
    double before[2] = {0}, after[2] = {0};
    for (guint i = start; i < end; i++) {
        bool past = is_past_halfway(shift, fit->fitted[i]);
        if (past ? i >= shift->first : i <= shift->last)
            (past ? after : before)[is_past_halfway(shift, fit->values[i])]++;
    }
    double evidence = entropy(before[0] + after[0], before[1] + after[1]) -
                      entropy(before[0], before[1]) - entropy(after[0], after[1]);
    return before[1] + after[0] == 0 || evidence >= SEPARATION_PRICE(fit->count);
}

static double end_of(const Segment *segment)
{
    return segment_at(segment, segment->end - 1);
}

/* Whether a segment meets the one before it in a corner, and not in a step. */
static bool is_joined(const Segment *segment)
{
    const Segment *left = segment - 1;
    double slope = fmax(fabs(left->slope), fabs(segment->slope));
    return slope > 0 && fabs(segment->level - end_of(left)) <=
                            2 * slope + GAP_DEVIATIONS * fmax(left->scatter, segment->scatter);
}

static void add_step(GArray *shifts, const Fit *fit, const Segment *right)
{
    const Segment *left = right - 1;
    Shift step = {right->start, right->start, end_of(left), right->level,
                  fmax(left->scatter, right->scatter)};
    if (separates(fit, &step, left, right))
        g_array_append_val(shifts, step);
}

/* A drift takes in the corners at its ends. */
static void add_drift(GArray *shifts, const Fit *fit, const Segment *slope)
{
    const Segment *left = slope - (slope->start > 0 && is_joined(slope));
    const Segment *right =
        slope + (slope->end < fit->count && slope[1].slope == 0 && is_joined(slope + 1));
    Shift drift = {slope->start, slope->end - 1, left < slope ? end_of(left) : slope->level,
                   end_of(right), slope->scatter};
    if (separates(fit, &drift, left, right))
        g_array_append_val(shifts, drift);
}

/* Shifts that are each too small to matter add up to a drift, as long as they lead one way. */
static void gather_small_shifts(GArray *shifts, double least)
{
    Shift *all = (Shift *)shifts->data, gathered = {0};
    guint kept = 0;
    for (guint i = 0; i <= shifts->len; i++) {
        Shift next = i < shifts->len ? all[i] : (Shift){0};
        bool small = fabs(shift_size(&next)) < least;
        if (small && shift_size(&next) * shift_size(&gathered) > 0) {
            gathered.last = MAX(gathered.last, next.last);
            gathered.after += shift_size(&next);
            continue;
        }
        if (fabs(shift_size(&gathered)) >= least)
            all[kept++] = gathered;
        if (!small)
            all[kept++] = next;
        gathered = small ? next : (Shift){0};
    }
    g_array_set_size(shifts, kept);
}

GArray *shifts_find(const double *values, guint count, double least)
{
    GArray *shifts = g_array_new(FALSE, FALSE, sizeof(Shift));
    if (count < 2 * SHORTEST_LEVEL)
        return shifts;
    g_autofree double *clean = spikes_remove(values, count, NOISE_FLOOR * least);
    g_autoptr(GArray) segments = segments_fit(clean, count, NOISE_FLOOR * least);
    const Segment *all = (const Segment *)segments->data;
    g_autofree double *fitted = g_new0(double, count);
    for (guint i = 0, s = 0; i < count; i++) {
        s += i == all[s].end;
        fitted[i] = segment_at(&all[s], i);
    }
    Fit fit = {values, fitted, count};
    for (guint s = 0; s < segments->len; s++) {
        if (s > 0 && !is_joined(&all[s]))
            add_step(shifts, &fit, &all[s]);
        if (all[s].slope != 0)
            add_drift(shifts, &fit, &all[s]);
    }
    gather_small_shifts(shifts, least);
    return shifts;
}
