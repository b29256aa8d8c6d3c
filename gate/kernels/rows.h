/* Lining up the kernels of two sides, whose names, shapes and launch counts may all differ. */
#pragma once

#include "gate/kernels/log.h"

/* Sets a row's counts, totals and steadiness. `ran` is a metric that every process yielded. */
void kernel_row_summarise(KernelRow *row, const Metric *ran);

/* The time of all its launches in one process. */
double kernel_row_total(const KernelRow *row, Side side, guint pair);

static inline bool kernel_row_paired(const KernelRow *row)
{
    return row->count[SIDE_BASE] && row->count[SIDE_HEAD];
}

/* Whether a time is over 1% of the whole on either side. */
static inline bool is_large(const double time[SIDE_COUNT], const double whole[SIDE_COUNT])
{
    return time[SIDE_BASE] > whole[SIDE_BASE] / 100 || time[SIDE_HEAD] > whole[SIDE_HEAD] / 100;
}

/* From shapes that are summarised: new rows with their final ids, in which like is compared with
 * like. */
GPtrArray *kernel_rows_match(GPtrArray *shapes, const Metric *ran, bool adaptive);

/* Ungates the rows that are slower, if launches that are gone took as long as they all add. */
void kernel_rows_excuse_fusion(GPtrArray *rows, double threshold, bool adaptive);
