/* Lining up the kernels of two sides, whose names, shapes and launch counts may all differ. */
#pragma once

#include "gate/model/metric.h"

/* Measures that no process yields, and that are made from those in gate/kernels/gating.h. */
#define MEASURE_TOTAL "kernel_total"
#define MEASURE_ITERATION "iteration_time"

/* A kernel in one shape, or in several that are taken together. */
typedef struct {
    Metric *time;                                /* of one launch */
    Metric *launches;                            /* NaN in the same processes */
    char *family;                                /* its id without the shape and the measure */
    double count[SIDE_COUNT], total[SIDE_COUNT]; /* for the mean process of each side */
    bool steady;   /* each side's processes all launch it equally often */
    bool fitful;   /* only some of a side's processes launch it */
    bool measured; /* for the caller: it is neither a harness's flush nor its set-up */
    bool counted;  /* and it is not small */
} KernelRow;

/* Takes the kernels' metrics out of `metrics`, where each shape's time is followed by its launches.
 * `ran` is a metric that every process yielded. */
GPtrArray *kernel_rows_take(GPtrArray *metrics, const Metric *ran);

/* Rows that have their final ids, and in which like is compared with like. */
GPtrArray *kernel_rows_match(GPtrArray *shapes, const Metric *ran, bool adaptive);

/* Ungates the rows that are slower only because other launches were fused into them. */
void kernel_rows_excuse_fusion(GPtrArray *rows, double threshold, bool adaptive);

const char *kernel_row_name(const KernelRow *row);

Metric *metrics_find_measure(const GPtrArray *metrics, Source source, const char *measure);

static inline double *metric_sample(const Metric *metric, Side side, guint pair)
{
    return &g_array_index(metric->samples.values[side], double, pair);
}
