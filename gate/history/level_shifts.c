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

#define LONGEST_LANDING 12 /* values */

/* How far the spike filter may move an edge. */
#define BLUR 2

typedef struct {
    const double *values, *medians;
    guint count;
} Raw;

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

/* A G-test of whether values from `start` to `end` are past halfway more often after the shift than
 * before. Short levels prove little, so nearby values of the longer one's kind count with it. */
static bool separates(const Raw *raw, const Shift *shift, guint start, guint end)
{
    guint middle = (shift->first + shift->last + 1) / 2;
    guint from = MIN(start, middle - MIN(middle, NEIGHBOURHOOD));
    guint to = MAX(end, MIN(raw->count, middle + NEIGHBOURHOOD));
    bool longer = end - middle > middle - start;
    double counts[2][2] = {0}; /* by side, then by whether past halfway */
    for (guint i = from; i < to; i++) {
        bool own = i >= start && i < end;
        if (own || is_past_halfway(shift, raw->medians[i]) == longer)
            counts[own ? i >= middle : longer][is_past_halfway(shift, raw->values[i])]++;
    }
    const double *before = counts[0], *after = counts[1];
    double evidence = entropy(before[0] + after[0], before[1] + after[1]) -
                      entropy(before[0], before[1]) - entropy(after[0], after[1]);
    return before[1] + after[0] == 0 || evidence >= SEPARATION_PRICE(raw->count);
}

/* Places a step anew on the raw values, by a squared error in which a spike counts the same against
 * either level. */
static void sharpen(const Raw *raw, Shift *step)
{
    double cap = pow(shift_size(step), 2), error = 0, least_error = INFINITY;
    for (guint i = step->first - BLUR, last = step->first + BLUR; i <= last; i++) {
        if (error < least_error) {
            least_error = error;
            step->first = step->last = i;
        }
        error += fmin(pow(raw->values[i] - step->before, 2), cap) -
                 fmin(pow(raw->values[i] - step->after, 2), cap);
    }
}

static double end_of(const Segment *segment)
{
    return segment_at(segment, segment->end - 1);
}

static Shift gap_between(const Segment *left, const Segment *right)
{
    return (Shift){right->start, right->start, end_of(left), right->level,
                   fmax(left->scatter, right->scatter)};
}

/* Whether two segments meet in a corner, and not in a step. */
static bool are_joined(const Segment *left, const Segment *right)
{
    Shift gap = gap_between(left, right);
    double slope = fmax(fabs(left->slope), fabs(right->slope));
    return slope > 0 && fabs(shift_size(&gap)) <= 2 * slope + GAP_DEVIATIONS * gap.noise;
}

/* Whether the step between two segments shows in the raw values. */
static bool is_step(const Raw *raw, const Segment *left, const Segment *right)
{
    Shift step = gap_between(left, right);
    /* A slope is at the step's level only close to it. */
    guint start = left->slope != 0 ? left->end - SHORTEST_LEVEL : left->start;
    guint end = right->slope != 0 ? right->start + SHORTEST_LEVEL : right->end;
    return !are_joined(left, right) && separates(raw, &step, start, end);
}

/* A brief level between two others may be too short for either step to show, however large their
 * sum. It is then given to the nearer neighbour. */
static void absorb_landings(GArray *segments, const Raw *raw)
{
    for (guint i = segments->len - 1; i-- > 1;) {
        Segment *landing = &g_array_index(segments, Segment, i);
        Segment *left = landing - 1, *right = landing + 1;
        Shift first = gap_between(left, landing), second = gap_between(landing, right);
        if (landing->end - landing->start > LONGEST_LANDING || landing->slope != 0 ||
            shift_size(&first) * shift_size(&second) < 0 ||
            (is_step(raw, left, landing) && is_step(raw, landing, right)))
            continue;
        if (fabs(shift_size(&first)) < fabs(shift_size(&second))) {
            left->end = landing->end;
        } else {
            right->level -= right->slope * (right->start - landing->start);
            right->start = landing->start;
        }
        g_array_remove_index(segments, i);
    }
}

/* The drift along the segments from `first` to `last`, with the corners at its ends. */
static void add_drift(GArray *shifts, const Raw *raw, const Segment *first, const Segment *last)
{
    const Segment *left = first->start > 0 && are_joined(first - 1, first) ? first - 1 : first;
    const Segment *right =
        last->end < raw->count && last[1].slope == 0 && are_joined(last, last + 1) ? last + 1
                                                                                   : last;
    double before = left < first ? end_of(left) : first->level;
    Shift drift = {first->start, last->end - 1, before, end_of(right)};
    bool shows = separates(raw, &drift, left->start, right->end);
    for (const Segment *segment = first; segment <= last; segment++) {
        Shift own = {segment->start, segment->end - 1, segment->level, end_of(segment)};
        shows = shows || separates(raw, &own, segment->start, segment->end);
        drift.noise = fmax(drift.noise, segment->scatter);
        if (segment > first && is_step(raw, segment - 1, segment))
            drift.after -= segment->level - end_of(segment - 1);
    }
    if (shows)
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
    g_autofree double *clean = g_new(double, count);
    g_autofree double *medians = g_new(double, count);
    spikes_remove(values, count, NOISE_FLOOR * least, clean, medians);
    g_autoptr(GArray) segments = segments_fit(clean, count, NOISE_FLOOR * least);

    Raw raw = {values, medians, count};
    absorb_landings(segments, &raw);
    const Segment *all = (const Segment *)segments->data;
    for (guint i = 0, drift_start = 0; i < segments->len; i++) {
        if (i > 0 && is_step(&raw, &all[i - 1], &all[i])) {
            Shift step = gap_between(&all[i - 1], &all[i]);
            sharpen(&raw, &step);
            g_array_append_val(shifts, step);
        }
        if (i + 1 < segments->len && all[i].slope * all[i + 1].slope > 0)
            continue;
        if (all[i].slope != 0)
            add_drift(shifts, &raw, &all[drift_start], &all[i]);
        drift_start = i + 1;
    }
    gather_small_shifts(shifts, least);
    return shifts;
}
