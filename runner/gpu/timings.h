#pragma once

#include "gate/model/reading.h"
#include "runner/gpu/trace_read.h"

/* Adds the readings that gate/kernels/match.h describes. The trace's pauses are in none of them.
 */
void timings_read(const Trace *trace, const TraceRequest *request, Readings *readings);

/* The seconds of pauses in a stretch of time. */
double timings_paused(const Trace *trace, Interval time);
