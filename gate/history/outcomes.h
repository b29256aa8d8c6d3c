/* What each change has come to: a regression stands until later improvements take it back.
 *
 * An improvement of the same size as a standing regression, within their noise, undoes that one.
 * Any other is set against the standing regressions from the latest backwards. The machine neither
 * causes a regression nor takes one back.
 *
 * An improvement of unknown cause may be the machine's. It takes back only regressions whose cause
 * is unknown too, and none if the machine is known to have changed there. */
#pragma once

#include "gate/history/change_points.h"
#include "gate/history/level_shifts.h"

typedef enum { MOVER_CODE, MOVER_UNKNOWN, MOVER_MACHINE } Mover;

typedef struct {
    Shift shift;
    Mover mover;
    bool accepted;
    bool at_event; /* the driver, kernel or compiler changed there */

    ChangeOutcome outcome;
    double remaining; /* of the shift's size */
    guint fixed_at;
} Move;

/* Sets `outcome`, `remaining` and `fixed_at` in an ordered array of Move. A regression of which
 * less than `least` remains may count as fixed. */
void outcomes_set(GArray *moves, Better better, double least);
