/* The library that the CUDA driver and NVTX load into a benchmark's processes.
 *
 * It is a guest: it links only libc, prints nothing, and reports its failures in the trace. Its
 * state is static because CUPTI's and NVTX's callbacks carry no pointer of ours. Until a program
 * opens a range or asks for a cold cache, no code of ours runs in a launch. */
#pragma once

#include "helpers/tracer/protocol.h"

#include <cupti.h>
#include <stdbool.h>

#define EXPORTED __attribute__((visibility("default")))
#define COUNT(array) (sizeof(array) / sizeof *(array))

/* libraries.c: CUPTI and the driver, bound at run time so that one build serves CUDA 12 and 13. */

#define CUPTI_FUNCTIONS(X)                                                                         \
    X(cuptiActivityEnable)                                                                         \
    X(cuptiActivityEnableAndDump)                                                                  \
    X(cuptiActivityFlushAll)                                                                       \
    X(cuptiActivityGetNextRecord)                                                                  \
    X(cuptiActivityGetNumDroppedRecords)                                                           \
    X(cuptiActivityRegisterCallbacks)                                                              \
    X(cuptiActivitySetAttribute)                                                                   \
    X(cuptiEnableCallback)                                                                         \
    X(cuptiGetCallbackName)                                                                        \
    X(cuptiGetContextId)                                                                           \
    X(cuptiGetResultString)                                                                        \
    X(cuptiSubscribe)

#define DRIVER_FUNCTIONS(X)                                                                        \
    X(cuCtxGetCurrent)                                                                             \
    X(cuCtxGetDevice)                                                                              \
    X(cuCtxSetCurrent)                                                                             \
    X(cuCtxSynchronize)                                                                            \
    X(cuDeviceGetAttribute)                                                                        \
    X(cuDriverGetVersion)                                                                          \
    X(cuFuncGetAttribute)                                                                          \
    X(cuKernelGetAttribute)                                                                        \
    X(cuMemAlloc)                                                                                  \
    X(cuMemsetD32Async)                                                                            \
    X(cuStreamIsCapturing)                                                                         \
    X(cuStreamSynchronize)

#define DECLARE_POINTER(function) __typeof__(function) *function;
typedef struct {
    CUPTI_FUNCTIONS(DECLARE_POINTER)
    DRIVER_FUNCTIONS(DECLARE_POINTER)
} Libraries;
extern Libraries api;

bool libraries_bind(void);

/* Whether CUPTI succeeded. If not, the trace says what `doing` came to. */
bool cupti_check(CUptiResult result, const char *doing);

/* output.c: the trace. Any thread may write, and lines wait in memory until output_commit. */

#define NUMBERS(...) (const uint64_t[]){__VA_ARGS__}, COUNT(((const uint64_t[]){__VA_ARGS__}))
#define NO_NUMBERS NULL, 0

void output_line(TraceTag tag, const uint64_t *numbers, size_t count, const char *text);
void output_commit(void);
void output_fault(const char *format, ...) __attribute__((format(printf, 1, 2)));
uint64_t output_thread(void);

/* activity.c: CUPTI's records. */

bool activity_start(void);

/* Writes out every buffer whose work has ended. */
void activity_collect(void);

/* Writes out everything, and finds out whether the records still come to us. */
void activity_finish(void);

/* Collects, and gives the nanoseconds from first start to last end since the previous call. */
uint64_t activity_take_span(void);

/* calls.c: the driver's callbacks. */

bool calls_start(void);
void calls_range_opened(const char *name);

/* Waits for the work of every context. */
void calls_synchronize(void);

/* cold.c: evicting L2. */

/* What the evicting memset writes, by which its record is known. */
#define COLD_PATTERN 0x6e674c32U

bool cold_wanted(void);
void cold_range_opened(const char *name);
void cold_before_launch(CUstream stream);
bool cold_evict(CUstream stream);
