/* A program may leave a short phase out of its log, so one that is absent is no fault. But where a
 * phase is gone from every run and another has come in every run, it has likely been renamed, and a
 * slowdown must not hide behind its new name. */
#pragma once

#include "gate/model/metric.h"

/* In a table that has as many new rows as lost ones, joins them in their order. Any other phase
 * that is lost beside a new one stops being optional. A short one that is merely lost may have
 * become faster or slower, so it is inconclusive. `row` starts the metrics' ids. */
void renamed_phases_match(GPtrArray *metrics, const char *row);
