/* What the first visible GPU can really do, as opposed to what its data sheet says. */
#pragma once

#include "util/error.h"

typedef struct {
    char model[256];
    double bandwidth; /* bytes read and written per second, by a copy far larger than L2 */
    double rate;      /* single-precision operations per second, outside the tensor cores */
} GpuLimits;

/* Takes about a second. Fails, with the cause, on a machine without a usable GPU. */
bool gpu_measure_limits(GpuLimits *limits, GError **error);
