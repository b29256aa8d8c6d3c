/* Lining up the kernels of two sides, whose names, shapes and launch counts may all differ. */
#pragma once

#include "gate/kernels/log.h"

/* New rows with their final ids, in which like is compared with like. `ran` is a metric that every
 * process yielded. */
GPtrArray *kernel_rows_match(const GPtrArray *shapes, const Metric *ran);
