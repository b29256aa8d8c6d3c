/* From the files that the tracer wrote to a Trace. */
#pragma once

#include "runner/gpu/trace.h"

typedef struct {
    Interval window;     /* work that starts outside it is left out; zero for no limit */
    char *const *ranges; /* globs: work launched outside all such ranges is left out; or NULL */
    GHashTable *code;    /* from modules_read; or NULL */
    const GArray *held;  /* of Interval: more pauses; or NULL */
} TraceRequest;

Trace *trace_read(const char *folder, const TraceRequest *request, GError **error);
