/* Every kernel's launches over the pairs of a trial, by name and launch shape. */
#pragma once

#include "gate/model/metric.h"

#define MEASURE_KERNEL "kernel_time" /* of one launch */

/* The shape of work that has none, or too many. Any other is "grid=G,block=B". */
#define SHAPE_ANY "any"

/* A kernel in one shape, or in several that are taken together. */
typedef struct {
    Metric *time;                 /* of one launch; NaN in a process that made none */
    GArray *launches[SIDE_COUNT]; /* a double for each pair */
    char *family;                 /* its id without the shape and the measure */
    Launches kind;                /* its name, and what sort of work it is */

    /* Set by gate/kernels/rows.h. */
    double count[SIDE_COUNT], total[SIDE_COUNT]; /* for the mean process of each side */
    bool steady; /* each side's processes all launch it equally often */
    bool mixed;  /* it stands for several shapes, which the processes do not all share */
} KernelRow;

/* A row that is like another, but was never launched. */
KernelRow *kernel_row_blank(const KernelRow *like);
void kernel_row_free(void *data);

static inline double *kernel_row_launches(const KernelRow *row, Side side, guint pair)
{
    return &g_array_index(row->launches[side], double, pair);
}

/* Adds launches that took `time` each. */
void kernel_row_add(KernelRow *row, Side side, guint pair, double launches, double time);

typedef struct KernelLog KernelLog;
KernelLog *kernel_log_new(void);
void kernel_log_free(KernelLog *log);

void kernel_log_add_pair(KernelLog *log, Side first);

/* Enters a SOURCE_KERNEL reading in the latest pair, under an id from kernel_rename. */
void kernel_log_record(KernelLog *log, const char *id, const char *benchmark,
                       const Reading *reading, Side side);

/* Of KernelRow: one for each shape. */
GPtrArray *kernel_log_shapes(const KernelLog *log);

/* As aliases_rename, for the id of a kernel's reading. An alias may give a kernel's id as reports
 * show it, which has no shape where there is only one. */
char *kernel_rename(const Facts *aliases, const char *id);
