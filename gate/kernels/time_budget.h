/* Harnesses that fill a time budget launch a faster kernel more often, so their totals mean
 * nothing. Only the time of one launch does, and a kernel that has no counterpart cannot be judged.
 */
#pragma once

#include "gate/kernels/rows.h"

/* Whether a side's processes did unlike amounts of work. `whole` is each side's time in all
 * kernels. */
bool time_budget_shows(GPtrArray *shapes, const Metric *ran, const double whole[SIDE_COUNT]);

/* Marks the rows that the harness measures, as opposed to its flushes and set-up, and sums their
 * time in `whole`. */
void time_budget_mark_measured(GPtrArray *rows, double whole[SIDE_COUNT]);
