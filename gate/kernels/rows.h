/* Lining up the kernels of two sides, whose names, shapes and launch counts may all differ. */
#pragma once

#include "gate/kernels/log.h"

/* Sets a row's counts, totals and steadiness. `ran` is a metric that every process yielded. */
void kernel_row_summarise(KernelRow *row, const Metric *ran);

/* Whether a time is over 1% of the whole on either side. */
static inline bool is_large(const double time[SIDE_COUNT], const double whole[SIDE_COUNT])
{
    return time[SIDE_BASE] > whole[SIDE_BASE] / 100 || time[SIDE_HEAD] > whole[SIDE_HEAD] / 100;
}

/* From shapes that are summarised: new rows with their final ids, in which like is compared with
 * like. */
GPtrArray *kernel_rows_match(GPtrArray *shapes, const Metric *ran, bool adaptive);
