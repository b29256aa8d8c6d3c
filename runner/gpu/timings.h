#pragma once

#include "gate/model/reading.h"
#include "runner/gpu/trace_read.h"

/* Adds the readings that gate/kernels/gating.h describes. The time of the tracer's own flushes is
 * in none of them, and is taken out of a `wall` that is already there. */
void timings_read(const Trace *trace, const TraceRequest *request, Readings *readings);
