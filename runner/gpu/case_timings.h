/* The readings of a run whose harness was taken over. Each case has its GPU time, the host's time
 * for a call, and the kernels that make it up. The process as a whole has no times. */
#pragma once

#include "gate/model/reading.h"
#include "runner/gpu/trace_read.h"

void case_timings_read(const Trace *trace, const TraceRequest *request, Readings *readings);
