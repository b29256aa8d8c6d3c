/* Measured work waits until this process has the machine to itself. */
#pragma once

#include "helpers/tracer/tracer.h"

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

/* Gives the turn back, with the GPU idle, and returns when others are no longer being timed:
 * with true if that turn was the process's last. */
bool turns_rest(void);

void turns_call_begins(CallKind kind, CUstream stream);
void turns_call_ends(CallKind kind, CUstream stream);

/* False while the process has a turn or waits for one, which nothing should disturb. */
bool turns_tick(void);

/* For a process that is ending, with its GPUs idle. */
void turns_finish(void);
