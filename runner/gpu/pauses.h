/* A clock that stands still during pauses. Times are in nanoseconds. */
#pragma once

#include "runner/gpu/trace.h"

/* From a list of Interval, by start, which may overlap. */
GArray *pauses_gather(const GArray *intervals);

gint64 pauses_within(Interval time, const GArray *pauses);

/* The rest of that time, and at least 1. */
gint64 pauses_span(Interval time, const GArray *pauses);
