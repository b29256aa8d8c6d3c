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

/* The trace's clock. */
uint64_t output_time(void);

/* activity.c: CUPTI's records. */

bool activity_start(void);

/* Writes out every buffer whose work has ended. True if that was all of them. */
bool activity_collect(void);

/* Writes out everything, and finds out whether the records still come to us. */
void activity_finish(void);

bool activity_is_started(void);

/* Collects, and gives the nanoseconds of the work since the previous call. */
typedef struct {
    uint64_t span; /* from the first start to the last end */
    uint64_t busy; /* in which any of it ran */
} Times;
Times activity_take_times(void);

/* calls.c: the driver's callbacks. */

bool calls_start(void);
void calls_range_opened(void);

/* Waits for the work of every context. */
void calls_synchronize(void);

/* Whether a kernel is waiting for the host, so that the host must not wait for the GPU. */
bool calls_blocked(void);

/* ranges.c: the ranges that are measured. */

bool ranges_named(void);
bool ranges_match(const char *name);

/* turns.c: measured work waits until this process has the machine to itself. */

typedef enum {
    CALL_NONE,
    CALL_LAUNCH, /* a kernel, a graph, a copy or a memset */
    CALL_EVENT,  /* recording one */
    CALL_SYNC_ALL,
    CALL_SYNC_STREAM,
    CALL_SYNC_EVENT,
    CALL_CAPTURE_BEGIN,
    CALL_CAPTURE_END,
} CallKind;

/* For work whose stream is not known. */
#define ANY_STREAM ((CUstream)-1)

/* How often turns_tick has to be called, in seconds. */
#define TURNS_TICK 0.005

bool turns_wanted(void);

/* At a point where the process may be held: waits for a turn, unless it has a fresh one. */
void turns_take(void);

void turns_pass_begins(void);
void turns_pass_ends(void);

/* Gives the turn back, with the GPU idle, and returns when others are no longer being timed. */
void turns_rest(void);

void turns_call_begins(CallKind kind, CUstream stream);
void turns_call_ends(CallKind kind, CUstream stream);

/* False while the process has a turn or waits for one, which nothing should disturb. */
bool turns_tick(void);

/* For a process that is ending, with its GPUs idle. */
void turns_finish(void);

/* sharing.c: how copies share the GPU while they warm up. The caller serialises these. */

void sharing_begin(bool timing);
void sharing_end(void);

/* cold.c: evicting L2. */

/* What the evicting memset writes, by which its record is known. */
#define COLD_PATTERN 0x6e674c32U

bool cold_wanted(void);
void cold_pass_begins(void);
void cold_before_launch(CUstream stream);
bool cold_evict(CUstream stream);
