/* Takes the blocks of some attempts, in company as far as the machine has room, and tells a
 * collision from a side's own fault. What goes wrong is the `failure` of a course. */
#pragma once

#include "runner/measure/attempt.h"

/* Goes on until each trial is finished or has the most pairs. */
void attempts_take(Attempt *attempts, guint count);

/* The same, and ends them. A trial that is cancelled still gives what it has. */
void attempts_run(Attempt *attempts, guint count);
