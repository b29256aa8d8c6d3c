/* Paired runs measure what each commit did, whatever the machine was doing, so they speak first.
 * Then each shift in the absolute values is laid against them: what they do not account for is the
 * machine's. Where no run links two commits, nothing can acquit the code.
 *
 * All of it works on logarithms, so that equal ratios are equal distances. A series that touches
 * zero is taken as it is, in units of its mean size. */
#include "gate/history/change_points.h"

#include "gate/history/paired_deltas.h"
#include "gate/verdict/rules.h"

#include <math.h>

/* Smaller than this is rounding. */
#define LEAST_CHANGE 1e-6

/* How many points a noisy shift may lie from the commit that caused it. */
#define NEARBY 3

/* What is left of a shift once the code's part is taken out has to exceed this much noise. */
#define REMAINDER_DEVIATIONS 4

/* The part of a shift that paired runs must have seen, for it to be the code's. */
#define LEAST_SHARE 0.33

/* Too few points, to find the level on both sides of a jump. */
#define SHORT_SERIES 8
#define YOUNG_SERIES 20 /* a spike or two can hide a level among so few */
#define LEAST_LONE_JUMP 0.05

const char *const change_kind_names[] = {"step", "drift", "machine", NULL};

typedef struct {
    const Series *series;
    guint count;
    double scale; /* 0 for logarithms */
    double least;
    double *levels;
    double *code, *machine; /* the two parts of the move to each point; NaN if it is not linked */
    GArray *changes;
} Subject;

static double to_level(const Subject *subject, double value)
{
    return subject->scale ? value / subject->scale : log(value);
}

static double to_value(const Subject *subject, double level)
{
    return subject->scale ? level * subject->scale : exp(level);
}

static double scale_of(const Series *series)
{
    bool positive = true;
    double mean = 0;
    for (guint i = 0; i < series->points->len; i++) {
        const Point *point = series_point(series, i);
        positive = positive && point->value > 0 && point->chained > 0;
        mean += fabs(point->value) / series->points->len;
    }
    return positive ? 0 : fmax(mean, G_MINDOUBLE);
}

static void split_moves(Subject *subject)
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
 * and reads what came before, it was a spike: neither the code nor the machine has changed. */
static void forget_flukes(Subject *subject)
{
    double limit = fmax(moves_limit(subject->machine, subject->count), subject->least);
    for (guint i = 1; i + 1 < subject->count; i++) {
        double tolerance = fabs(subject->code[i]) / 4;
        if (fabs(subject->machine[i + 1]) > limit && fabs(subject->machine[i]) < tolerance &&
            fabs(subject->code[i] + subject->machine[i + 1]) < tolerance)
            subject->code[i] = subject->machine[i + 1] = 0;
    }
}

static void add_change(Subject *subject, bool machine, Shift shift)
{
    ChangeKind of_code = shift.last > shift.first ? CHANGE_DRIFT : CHANGE_STEP;
    Change change = {machine ? CHANGE_MACHINE : of_code,
                     shift.first,
                     shift.last,
                     to_value(subject, shift.before),
                     to_value(subject, shift.after),
                     NAN};
    /* A mean of zeros, taken from running sums, is not quite zero. */
    change.before = fabs(change.before) > subject->scale * 1e-9 ? change.before : 0;
    change.after = fabs(change.after) > subject->scale * 1e-9 ? change.after : 0;
    if (change.before != 0)
        change.change = (change.after - change.before) / fabs(change.before);
    g_array_append_val(subject->changes, change);
}

/* A move of `size` that ends at the level of point `last`. */
static void add_move(Subject *subject, bool machine, guint first, guint last, double size)
{
    add_change(subject, machine,
               (Shift){first, last, subject->levels[last] - size, subject->levels[last]});
}

/* 0 where there is none, as for an exact size. */
static double interval_width(const Point *point)
{
    return fmax(point->high - point->low, 0);
}

/* That an interval leaves out zero is not enough: among many commits, some do by chance. */
static bool is_certain(const Point *point)
{
    return point->decided || point->accepted || !(fabs(point->change) < interval_width(point));
}

static void find_paired_changes(Subject *subject)
{
    g_autofree double *moves = g_memdup2(subject->code, subject->count * sizeof *moves);
    double limit = moves_limit(moves, subject->count);
    moves_cancel_spikes(moves, subject->count, fmax(limit, subject->least));
    double least_step = fmax(fmax(limit, subject->least), log1p(DEFAULT_THRESHOLD));
    for (guint i = 0; i < subject->count; i++) {
        if (!(fabs(moves[i]) >= least_step))
            continue;
        if (is_certain(series_point(subject->series, i)))
            add_move(subject, false, i, i, moves[i]);
        moves[i] = NAN;
    }
    g_autoptr(GArray) stretches = g_array_new(FALSE, FALSE, sizeof(Shift));
    moves_scan(moves, subject->count, subject->least, stretches);
    for (guint i = 0; i < stretches->len; i++) {
        const Shift *stretch = &g_array_index(stretches, Shift, i);
        if (stretch->last > stretch->first ||
            is_certain(series_point(subject->series, stretch->last)))
            add_move(subject, false, stretch->first, stretch->last, shift_size(stretch));
    }
}

/* Whether one of the first `known` changes, of the machine or else of the code, lies near. */
static bool is_reported(const Subject *subject, guint known, bool machine, guint first, guint last)
{
    for (guint i = 0; i < known; i++) {
        const Change *change = &g_array_index(subject->changes, Change, i);
        if ((change->kind == CHANGE_MACHINE) == machine && change->index <= last + NEARBY &&
            first <= change->last + NEARBY)
            return true;
    }
    return false;
}

static double sum_of(const Subject *subject, const double *moves, const Shift *shift, guint margin)
{
    double sum = 0;
    guint end = MIN(shift->last + margin + 1, subject->count);
    for (guint i = shift->first - MIN(shift->first, margin); i < end; i++)
        sum += isnan(moves[i]) ? 0 : moves[i];
    return sum;
}

/* A spike beside a shift can put it one point out, so the code's part is also sought there. */
static bool is_machines(const Subject *subject, const Shift *shift)
{
    double size = shift_size(shift);
    double machine = sum_of(subject, subject->machine, shift, 0) / size;
    double whole = (subject->levels[shift->last] - subject->levels[shift->first - 1]) / size;
    bool linked = true;
    for (guint i = MAX(shift->first - 1, 1); i <= shift->last + 1 && i < subject->count; i++)
        linked = linked && series_point(subject->series, i)->linked;
    double code = fmax(whole - machine, sum_of(subject, subject->code, shift, 1) / size);
    if (whole - machine > 1 - LEAST_SHARE)
        return false;
    return machine > fmax(whole - machine, 0) || (linked && code < LEAST_SHARE);
}

static void attribute(Subject *subject, guint paired, Shift shift, double noise)
{
    double size = shift_size(&shift);
    if (!is_reported(subject, paired, false, shift.first, shift.last)) {
        add_change(subject, is_machines(subject, &shift), shift);
        return;
    }
    double rest = size - sum_of(subject, subject->code, &shift, NEARBY);
    double doubt = shift.last > shift.first ? fabs(size) / 2 : 0; /* a drift's ends are vague */
    if (fabs(rest) < fmax(fmax(subject->least, doubt), REMAINDER_DEVIATIONS * noise))
        return;
    shift.after = shift.before + rest;
    add_change(subject, series_point(subject->series, shift.first)->linked, shift);
}

/* At either end of all but the shortest series, a jump may as well be a spike. */
static bool may_lack_levels(guint index, guint count)
{
    return count <= SHORT_SERIES || index == count - 2 ||
           (count <= YOUNG_SERIES && index > 2 && index < count - 2);
}

/* Two readings of one commit need no level on either side to show that the machine moved. This is
 * for the jumps that have none yet. */
static void find_recent_jumps(Subject *subject, double noise)
{
    g_autofree double *moves = g_memdup2(subject->machine, subject->count * sizeof *moves);
    double limit = fmax(moves_limit(moves, subject->count), fmax(subject->least, LEAST_LONE_JUMP));
    limit = subject->count <= YOUNG_SERIES ? limit : fmax(limit, REMAINDER_DEVIATIONS * noise);
    moves_cancel_spikes(moves, subject->count, limit);
    guint known = subject->changes->len;
    double widest = 0;
    for (guint i = subject->count - MIN(subject->count, SHORT_SERIES); i < subject->count; i++)
        widest = fmax(widest, interval_width(series_point(subject->series, i)));
    for (guint i = 1; i < subject->count; i++) {
        if (may_lack_levels(i, subject->count) && fabs(moves[i]) >= fmax(limit, 2 * widest) &&
            !is_reported(subject, known, true, i, i))
            add_change(subject, true,
                       (Shift){i, i, subject->levels[i - 1], subject->levels[i - 1] + moves[i]});
    }
}

static int by_index(const void *first, const void *second)
{
    const Change *a = first, *b = second;
    return (a->index > b->index) - (a->index < b->index);
}

GArray *changes_find(const Series *series, double threshold)
{
    guint count = series->points->len;
    g_autofree double *levels = g_new0(double, count);
    g_autofree double *code = g_new0(double, count);
    g_autofree double *machine = g_new0(double, count);
    Subject subject = {series, count, scale_of(series), fmax(log1p(threshold), LEAST_CHANGE),
                       levels, code,  machine,          g_array_new(FALSE, FALSE, sizeof(Change))};
    split_moves(&subject);
    forget_flukes(&subject);
    find_paired_changes(&subject);

    guint paired = subject.changes->len;
    double noise;
    g_autoptr(GArray) shifts = shifts_find(levels, count, subject.least, &noise);
    for (guint i = 0; i < shifts->len; i++)
        attribute(&subject, paired, g_array_index(shifts, Shift, i), noise);
    find_recent_jumps(&subject, noise);
    g_array_sort(subject.changes, by_index);
    return subject.changes;
}

bool change_worsens(const Change *change, const Series *series)
{
    return series->better == BETTER_UNKNOWN ||
           (change->after > change->before) == (series->better == BETTER_LOWER);
}

bool change_accepted(const Change *change, const Series *series)
{
    return change->kind == CHANGE_STEP && series_point(series, change->index)->accepted;
}

bool change_fails(const Change *change, const Series *series)
{
    return change->kind != CHANGE_MACHINE && change_worsens(change, series) &&
           !change_accepted(change, series);
}
