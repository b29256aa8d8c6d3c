/* The trace of one process, as it was written, and the steps that choose what counts in it. */
#pragma once

#include "runner/gpu/trace.h"

/* A driver call that launched something, which bears its correlation id. */
typedef struct {
    guint32 thread, correlation;
} Call;

typedef struct {
    const char *name; /* interned */
    guint32 thread;   /* 0 for a range that belongs to the whole process */
    guint64 domain;   /* for such a range, its id */
    guint first_call, end_call;
    Interval open; /* on the host; either end is 0 if it is not known */
} Range;

typedef struct {
    gint64 time;
    double bytes; /* negative for a release */
} Allocation;

typedef struct {
    GArray *work;        /* of Work */
    GArray *calls;       /* of Call, in the order they were made; none before the first range */
    GArray *ranges;      /* of Range */
    GArray *allocations; /* of Allocation, in no order */
    gint rank;           /* from its launcher, or NO_RANK */
    guint16 process;     /* as in Work */
} Recording;

void recording_clear(Recording *recording);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Recording, recording_clear)

/* Adds the file's shapes, pauses, cases and devices to `trace`. */
bool recording_read(Recording *recording, const char *path, Trace *trace, GError **error);

/* Leaves out an autotuner's trials. The work must be in order of its start. */
void recording_leave_out_tuning(Recording *recording);

/* Appends a Pass for each range that launched work. With `wanted` globs, only for the ranges that
 * match, and all other work is left out. */
void recording_attribute(Recording *recording, char *const *wanted, GArray *passes);

/* A kernel's name as its author would write it, and the same in any build: interned. */
const char *kernel_name(const char *symbol);
