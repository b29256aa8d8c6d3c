/* The runs that one server answers share its luck, so they make one value. */
#pragma once

#include "gate/model/reading.h"
#include "util/error.h"

#define MEASURE_START "start_time"

/* Adds a reading for each that `runs`, a list of Readings of `row`, have: the mean of the middle
 * half, with the runs as its passes. Their plain mean is kept too, to show a slowdown that strikes
 * few of them. */
bool runs_combine(const GPtrArray *runs, const char *row, Readings *combined, GError **error);
