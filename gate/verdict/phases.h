/* The phases of a row, among its other metrics. */
#pragma once

#include "gate/model/metric.h"

/* A program may leave a short phase out of its log, so one that is absent is no fault. But where a
 * phase is gone from every run and another has come in every run, it has likely been renamed, and a
 * slowdown must not hide behind its new name.
 *
 * In a table that has as many new rows as lost ones, this joins them in their order. Any other
 * phase that is lost beside a new one stops being optional. A short one that is merely lost may
 * have become faster or slower, so it is inconclusive. `row` starts the metrics' ids. */
void phases_match_renamed(GPtrArray *metrics, const char *row);

/* After judging: each one's share of the total that the program prints, or else of wall time. */
void phases_set_shares(GPtrArray *metrics);
