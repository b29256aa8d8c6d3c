/* The library that the CUDA driver and NVTX load into a benchmark's processes.
 *
 * It is a guest: it links only libc, prints nothing, and reports its failures in the trace. Its
 * state is static because CUPTI's and NVTX's callbacks carry no pointer of ours. Until a program
 * opens a range, unless it takes turns or has a cold cache, no code of ours runs in a launch. */
#pragma once

#include "helpers/tracer/protocol.h"

#include <cupti.h>
#include <stdbool.h>

#define EXPORTED __attribute__((visibility("default")))
#define COUNT(array) (sizeof(array) / sizeof *(array))
