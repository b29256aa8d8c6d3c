/* What each change has come to: a regression stands until later improvements take it back.
 *
 * An improvement of the same size as a standing regression, within their noise, undoes that one.
 * Any other is set against the standing regressions from the latest backwards. The machine neither
 * causes a regression nor takes one back. */
#pragma once

#include "gate/history/change_points.h"
#include "gate/history/level_shifts.h"

typedef struct {
    Shift shift;
    bool machine, accepted;

    ChangeOutcome outcome;
    double remaining; /* of the shift's size */
    guint fixed_at;
} Move;

/* Sets `outcome`, `remaining` and `fixed_at` in an ordered array of Move. A regression of which
 * less than `least` remains may count as fixed. */
void outcomes_set(GArray *moves, Better better, double least);
