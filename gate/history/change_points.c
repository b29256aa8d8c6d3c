/* Terms:
 *   level  a value over the series' mean size; its logarithm, unless the series touches zero, so
 *          that equal ratios are equal distances
 *   delta  the difference between two neighbouring levels. Where a run links the two points, it
 *          splits into the code's part, which the run measured, and the machine's.
 *   shift  a lasting difference in level: a step or a drift
 *   move   a shift with its cause and its outcome. In the series' own unit, it is a Change.
 *
 * The code's deltas are searched first, since a paired run measures a commit whatever the machine
 * is doing. What they show is taken out of the levels, which are searched next. A shift there is
 * the machine's only if the code's deltas rule the code out. One that they neither confirm nor rule
 * out is of unknown cause, and counts against the code. */
#include "gate/history/change_points.h"

#include "gate/history/outcomes.h"
#include "gate/history/paired_deltas.h"
#include "gate/verdict/rules.h"
#include "util/list.h"

#include <math.h>

/* Smaller than this is rounding. */
#define LEAST_CHANGE 1e-6

/* How many points a noisy shift may lie from the commit that caused it. */
#define NEARBY 3

/* By how much noise a shift has to exceed the code's deltas, to rule the code out. */
#define MARGIN_DEVIATIONS 3

/* A delta beyond this much noise may be a small step, though it is too uncertain to report. */
#define SUSPECT_DEVIATIONS 2

/* A short series has too few points to find the level on both sides of a jump. In a young one, a
 * spike or two can hide a level. */
#define SHORT_SERIES 8
#define YOUNG_SERIES 20

/* The smallest jump of the machine that is reported with no level to confirm it. */
#define LEAST_LONE_JUMP 0.05

const char *const change_kind_names[] = {"step", "drift", "machine", "jump", NULL};
const char *const change_outcome_names[] = {"worse",  "accepted", "moved",       "fixed",
                                            "better", "retired",  "unconfirmed", NULL};

typedef struct {
    const Series *series;
    guint count;
    bool logarithmic;
    double scale;
    double least;
    double *levels;
    double *code, *machine; /* the two parts of the delta to each point; NaN if it is not linked */
    double *explained;      /* the code's deltas that a paired change has taken out of `code` */
    GArray *moves;          /* of Move */
} Subject;

static double to_level(const Subject *subject, double value)
{
    return subject->logarithmic ? log(value / subject->scale) : value / subject->scale;
}

static void choose_scale(Subject *subject)
{
    for (guint i = 0; i < subject->count; i++) {
        const Point *point = series_point(subject->series, i);
        subject->logarithmic &= point->value > 0 && point->chained > 0;
        subject->scale += fabs(point->value) / subject->count;
    }
}

static void split_deltas(Subject *subject)
{
    for (guint i = 0; i < subject->count; i++) {
        const Point *point = series_point(subject->series, i);
        subject->levels[i] = to_level(subject, point->value);
        subject->code[i] = subject->machine[i] = NAN;
        if (i > 0 && point->linked) {
            subject->code[i] =
                to_level(subject, point->chained) - to_level(subject, point[-1].chained);
            subject->machine[i] = subject->levels[i] - subject->levels[i - 1] - subject->code[i];
        }
    }
}

/* One build of a commit can be unlucky throughout its run. If the next run builds that commit again
 * and reads what came before, it was a spike: neither the code nor the machine has changed. That is
 * unless the run after those agrees with the first again. */
static void forget_flukes(Subject *subject)
{
    g_autofree double *limits = deltas_limits(subject->machine, subject->count, subject->least);
    for (guint i = 1; i + 1 < subject->count; i++) {
        double tolerance = fabs(subject->code[i]) / 4;
        if (fabs(subject->machine[i + 1]) > limits[i + 1] &&
            fabs(subject->machine[i]) < tolerance &&
            fabs(subject->code[i] + subject->machine[i + 1]) < tolerance &&
            !(i + 2 < subject->count && subject->machine[i + 2] / subject->code[i] > 0.5))
            subject->code[i] = subject->machine[i + 1] = 0;
    }
}

static void add_shift(Subject *subject, Mover mover, Shift shift)
{
    const Series *series = subject->series;
    Move move = {shift, mover,
                 shift.first == shift.last && series_point(series, shift.first)->accepted,
                 series_has_event(series, shift.first - MIN(shift.first, 1), shift.last + 1)};
    g_array_append_val(subject->moves, move);
}

/* Adds a paired change of the code, which ends at the level of its last point, and marks its deltas
 * as explained. */
static void add_paired(Subject *subject, Shift shift)
{
    shift.before = subject->levels[shift.last] - shift_size(&shift);
    shift.after = subject->levels[shift.last];
    add_shift(subject, MOVER_CODE, shift);
    for (guint i = shift.first; i <= shift.last; i++) {
        if (!isnan(subject->code[i])) {
            subject->explained[i] += subject->code[i];
            subject->code[i] = 0;
        }
    }
}

/* The width of the point's confidence interval; 0 if it has none, as for an exact size. */
static double interval_width(const Point *point)
{
    return fmax(point->high - point->low, 0);
}

/* Among many commits, some intervals leave out zero by chance. So a change is certain only if its
 * run said so, or if it is larger than its whole interval is wide. */
static bool is_certain(const Point *point)
{
    return point->decided || point->accepted || !(fabs(point->change) < interval_width(point));
}

/* Finds the code's changes in its own deltas: first single large ones, and then stretches. */
static void find_paired_changes(Subject *subject)
{
    g_autofree double *limits = deltas_limits(subject->code, subject->count, subject->least);
    deltas_cancel_spikes(subject->code, subject->count, limits);
    g_autofree double *deltas = g_memdup2(subject->code, subject->count * sizeof *deltas);
    for (guint i = 0; i < subject->count; i++) {
        if (!(fabs(deltas[i]) >= fmax(limits[i], log1p(DEFAULT_THRESHOLD))))
            continue;
        const Point *point = series_point(subject->series, i);
        if (is_certain(point))
            add_paired(subject, (Shift){i, i, 0, deltas[i], interval_width(point) / 2});
        deltas[i] = NAN;
    }
    g_autoptr(GArray) stretches = g_array_new(FALSE, FALSE, sizeof(Shift));
    deltas_scan(deltas, subject->count, subject->least, stretches);
    FOR_EACH_VALUE (const Shift, stretch, stretches) {
        if (stretch->last > stretch->first ||
            is_certain(series_point(subject->series, stretch->last)))
            add_paired(subject, *stretch);
    }
}

/* How many points a shift may lie from where it was found. A drift's ends are vague, and so is the
 * place of a step that is no larger than the noise. */
static double reach_of(const Shift *shift)
{
    return NEARBY + (shift->last - shift->first) / 2.0 +
           2 * NEARBY * fmin(pow(shift->noise / shift_size(shift), 2), 2);
}

static bool are_near(const Shift *a, const Shift *b)
{
    double reach = fmax(reach_of(a), reach_of(b));
    return a->first <= b->last + reach && b->first <= a->last + reach;
}

/* Whether one of the first `known` moves lies near the shift and has this cause. */
static bool is_reported(const Subject *subject, guint known, Mover mover, const Shift *shift)
{
    for (guint i = 0; i < known; i++) {
        const Move *move = &g_array_index(subject->moves, Move, i);
        if (move->mover == mover && are_near(&move->shift, shift))
            return true;
    }
    return false;
}

/* The known deltas across a shift, and across `margin` more points on each side. */
static double sum_of(const Subject *subject, const double *deltas, const Shift *shift, guint margin)
{
    double sum = 0;
    guint end = MIN(shift->last + margin + 1, subject->count);
    for (guint i = shift->first - MIN(shift->first, margin); i < end; i++)
        sum += isnan(deltas[i]) ? 0 : deltas[i];
    return sum;
}

/* The share of a shift that the code's deltas make up. One more on each side is counted, since a
 * spike can misplace a shift by a point. */
static double share_of_code(const Subject *subject, const Shift *shift)
{
    return sum_of(subject, subject->code, shift, 1) / shift_size(shift);
}

/* If runs link all the points around the shift, it is enough that the code's share is under half.
 * Otherwise, the machine's own deltas have to make up more than half. */
static bool is_mostly_machines(const Subject *subject, const Shift *shift)
{
    bool linked = true;
    for (guint i = MAX(shift->first, 2) - 1; i <= shift->last + 1 && i < subject->count; i++)
        linked = linked && series_point(subject->series, i)->linked;
    return linked ? share_of_code(subject, shift) < 0.5
                  : sum_of(subject, subject->machine, shift, 0) / shift_size(shift) > 0.5;
}

/* How far off one of the code's deltas may be, at this point. */
static double delta_noise(const Subject *subject, guint index)
{
    double deviation = deltas_deviation(subject->code, subject->count, index);
    return isnan(deviation) ? interval_width(series_point(subject->series, index)) / 4 : deviation;
}

/* The most of a shift that can be laid on the code: its deltas across the shift, or, among those
 * too close to it to have levels of their own, the largest or all that stand out. */
static double most_of_code(const Subject *subject, const Shift *shift, double noise)
{
    double sign = copysign(1, shift_size(shift)), largest = 0, suspect = 0;
    guint end = MIN(shift->last + 2 * NEARBY + 1, subject->count);
    for (guint i = shift->first - MIN(shift->first, 2 * NEARBY); i < end; i++) {
        double delta = sign * subject->code[i];
        largest = fmax(largest, delta);
        suspect += delta > SUSPECT_DEVIATIONS * noise ? delta : 0;
    }
    return fmax(sign * sum_of(subject, subject->code, shift, 0), fmax(largest, suspect));
}

/* Whether the shift is too large for the code's deltas, and for the errors in the sizes of the
 * first `paired` moves. */
static bool exceeds_code(const Subject *subject, guint paired, const Shift *shift)
{
    double noise = delta_noise(subject, shift->last);
    double doubt = noise * sqrt(shift->last - shift->first + 1);
    for (guint i = 0; i < paired; i++) {
        const Shift *known = &g_array_index(subject->moves, Move, i).shift;
        if (are_near(known, shift)) /* a stretch was chosen for its sum, so that is less sure */
            doubt = hypot(doubt, known->last > known->first ? known->noise : known->noise / 2);
    }
    return fabs(shift_size(shift)) - most_of_code(subject, shift, noise) >
           MARGIN_DEVIATIONS * doubt;
}

/* Adds a shift in what the first `paired` moves leave of the levels. Beside one of those, a shift
 * that the code's deltas can account for is only the error in that move's size. */
static void attribute(Subject *subject, guint paired, Shift shift)
{
    bool exceeds = exceeds_code(subject, paired, &shift);
    if (!exceeds && is_reported(subject, paired, MOVER_CODE, &shift))
        return;
    Mover mover = exceeds && is_mostly_machines(subject, &shift) ? MOVER_MACHINE
                  : share_of_code(subject, &shift) >= 0.5        ? MOVER_CODE
                                                                 : MOVER_UNKNOWN;
    for (guint i = 0; i < shift.first; i++) {
        shift.before += subject->explained[i];
        shift.after += subject->explained[i];
    }
    add_shift(subject, mover, shift);
}

static void find_level_changes(Subject *subject)
{
    g_autofree double *rest = g_new(double, subject->count);
    double explained = 0;
    for (guint i = 0; i < subject->count; i++) {
        explained += subject->explained[i];
        rest[i] = subject->levels[i] - explained;
    }
    guint paired = subject->moves->len;
    g_autoptr(GArray) shifts = shifts_find(rest, subject->count, subject->least);
    FOR_EACH_VALUE (const Shift, shift, shifts)
        attribute(subject, paired, *shift);
}

/* Whether the search for levels may miss a jump here. The first and last points of all but a short
 * series are left out, since a jump there may as well be a spike. */
static bool may_lack_levels(guint index, guint count)
{
    return count <= SHORT_SERIES || index == count - 2 ||
           (count <= YOUNG_SERIES && index > 2 && index < count - 2);
}

/* Whether such jumps are normal on this machine: the series is no longer young, and has lately made
 * several that were at least half as large. */
static bool is_usual(const Subject *subject, guint index)
{
    guint like_it = 0;
    for (guint i = index - MIN(index, YOUNG_SERIES); i < index; i++)
        like_it += fabs(subject->machine[i]) > fabs(subject->machine[index]) / 2;
    return subject->count > YOUNG_SERIES && like_it > 1;
}

/* Two readings of one commit show by themselves that the machine moved. This finds such jumps
 * where there are too few points yet to find a level on both sides. */
static void find_recent_jumps(Subject *subject)
{
    double widest = 0;
    for (guint i = subject->count - MIN(subject->count, SHORT_SERIES); i < subject->count; i++)
        widest = fmax(widest, interval_width(series_point(subject->series, i)));
    g_autofree double *deltas = g_memdup2(subject->machine, subject->count * sizeof *deltas);
    g_autofree double *limits =
        deltas_limits(deltas, subject->count, fmax(subject->least, LEAST_LONE_JUMP));
    deltas_cancel_spikes(deltas, subject->count, limits);
    guint known = subject->moves->len;
    for (guint i = 1; i < subject->count; i++) {
        Shift jump = {i, i, subject->levels[i - 1], subject->levels[i - 1] + deltas[i]};
        if (may_lack_levels(i, subject->count) && fabs(deltas[i]) >= fmax(limits[i], 2 * widest) &&
            !is_usual(subject, i) && !is_reported(subject, known, MOVER_MACHINE, &jump))
            add_shift(subject, MOVER_MACHINE, jump);
    }
}

static int by_index(const void *first, const void *second)
{
    const Shift *a = &((const Move *)first)->shift, *b = &((const Move *)second)->shift;
    return ORDER(a->first, b->first);
}

static double to_value(const Subject *subject, double level)
{
    return subject->scale * (subject->logarithmic ? exp(level) : level);
}

/* A level that is a point's own but for rounding, as in a count, is given exactly. */
static double value_near(const Subject *subject, double level, guint index)
{
    return fabs(level - subject->levels[index]) < 1e-9 ? series_point(subject->series, index)->value
                                                       : to_value(subject, level);
}

static Change change_of(const Subject *subject, const Move *move)
{
    const Shift *shift = &move->shift;
    ChangeKind of_code = shift->last > shift->first ? CHANGE_DRIFT : CHANGE_STEP;
    double before = value_near(subject, shift->before, MAX(shift->first, 1) - 1);
    double after = value_near(subject, shift->after, shift->last);
    bool whole = move->remaining == shift_size(shift);
    double left = whole ? after : to_value(subject, shift->before + move->remaining);
    return (Change){move->mover == MOVER_MACHINE ? CHANGE_MACHINE : of_code,
                    shift->first,
                    shift->last,
                    before,
                    after,
                    relative_change(before, after),
                    move->outcome,
                    move->outcome == OUTCOME_FIXED ? 0 : relative_change(before, left),
                    move->fixed_at,
                    move->mover == MOVER_CODE};
}

GArray *changes_find(const Series *series, double threshold)
{
    guint count = series->points->len;
    g_autofree double *levels = g_new0(double, count);
    g_autofree double *code = g_new0(double, count);
    g_autofree double *machine = g_new0(double, count);
    g_autofree double *explained = g_new0(double, count);
    g_autoptr(GArray) moves = g_array_new(FALSE, FALSE, sizeof(Move));
    Subject subject = {series, count, true,    G_MINDOUBLE, fmax(log1p(threshold), LEAST_CHANGE),
                       levels, code,  machine, explained,   moves};
    choose_scale(&subject);
    split_deltas(&subject);
    forget_flukes(&subject);
    find_paired_changes(&subject);
    find_level_changes(&subject);
    find_recent_jumps(&subject);
    g_array_sort(moves, by_index);
    outcomes_set(moves, series->better, subject.least);

    GArray *changes = g_array_new(FALSE, FALSE, sizeof(Change));
    FOR_EACH_VALUE (const Move, move, moves) {
        Change change = change_of(&subject, move);
        g_array_append_val(changes, change);
    }
    return changes;
}

bool change_stands(const Change *change)
{
    return change->kind != CHANGE_MACHINE &&
           (change->outcome == OUTCOME_WORSE || change->outcome == OUTCOME_ACCEPTED);
}

bool change_fails(const Change *change)
{
    return change_stands(change) && change->outcome == OUTCOME_WORSE;
}

bool change_is_doubtful(const Change *change, const Series *series)
{
    return (change->kind == CHANGE_STEP || change->kind == CHANGE_DRIFT) && !change->proven &&
           series_point(series, change->last)->run;
}
