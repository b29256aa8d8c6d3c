/* CUPTI and the driver, bound at run time so that one build serves CUDA 12 and 13. */
#pragma once

#include "helpers/tracer/tracer.h"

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
