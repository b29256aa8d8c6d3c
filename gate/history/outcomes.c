#include "gate/history/outcomes.h"

#include <math.h>

static ChangeOutcome first_outcome(const Move *move, Better better)
{
    if (better == BETTER_UNKNOWN)
        return OUTCOME_MOVED;
    if ((shift_size(&move->shift) > 0) != (better == BETTER_LOWER))
        return OUTCOME_BETTER;
    return move->accepted && move->mover != MOVER_MACHINE ? OUTCOME_ACCEPTED : OUTCOME_WORSE;
}

static bool may_undo(const Move *gain, const Move *regression)
{
    if (gain->mover == MOVER_CODE)
        return regression->mover != MOVER_MACHINE;
    return gain->mover == MOVER_UNKNOWN && regression->mover == MOVER_UNKNOWN && !gain->at_event;
}

/* A drift that went on after the improvement was not undone by it. */
static bool stands_before(const Move *regression, const Move *gain)
{
    return may_undo(gain, regression) && regression->shift.last < gain->shift.last &&
           (regression->outcome == OUTCOME_WORSE || regression->outcome == OUTCOME_ACCEPTED);
}

static double tolerance(const Move *regression, const Move *gain, double least)
{
    double noise = hypot(regression->shift.noise, gain->shift.noise);
    return fmin(fmax(least, noise), fabs(shift_size(&regression->shift)) / 2);
}

/* Sets up to `credit` of a gain against a regression, and gives what is left of the credit. */
static double take_back(Move *regression, const Move *gain, double credit, double least)
{
    double left = fabs(regression->remaining) - credit;
    bool fixed = left < tolerance(regression, gain, least);
    regression->remaining = fixed ? 0 : copysign(left, regression->remaining);
    if (fixed) {
        regression->outcome = OUTCOME_FIXED;
        regression->fixed_at = gain->shift.last;
    }
    return -left;
}

/* Sets the gain at `index` against the regressions before it. */
static void apply_gain(Move *moves, guint index, double least)
{
    const Move *gain = &moves[index];
    double credit = fabs(shift_size(&gain->shift));
    for (guint i = index; i-- > 0;) {
        if (stands_before(&moves[i], gain) &&
            fabs(fabs(moves[i].remaining) - credit) < tolerance(&moves[i], gain, least)) {
            take_back(&moves[i], gain, credit, least);
            return;
        }
    }
    for (guint i = index; i-- > 0 && credit > 0;) {
        if (stands_before(&moves[i], gain))
            credit = take_back(&moves[i], gain, credit, least);
    }
}

void outcomes_set(GArray *moves, Better better, double least)
{
    Move *all = (Move *)moves->data;
    for (guint i = 0; i < moves->len; i++) {
        all[i].outcome = first_outcome(&all[i], better);
        all[i].remaining = shift_size(&all[i].shift);
        if (all[i].outcome == OUTCOME_BETTER)
            apply_gain(all, i, least);
    }
}
