/* What the GPUs did for one run of a benchmark, from the traces of all its processes. A Trace is
 * complete: whatever suggests that a record was lost is an error that names the cause. */
#pragma once

#include "util/error.h"
#include "util/facts.h"
#include "util/list.h"

/* About 1 GiB in memory. */
#define TRACE_RECORD_LIMIT 20000000

/* A kernel as it was launched, or a kind of copy or memset, whose numbers are all 0. */
typedef struct {
    const char *name, *symbol; /* interned, so equal when the pointers are */
    guint32 grid[3], block[3];
    guint32 registers, shared;
    bool flushes;    /* its name is one that harnesses clear L2 with */
    bool collective; /* it waits for other GPUs */
} Shape;

static inline bool shape_is_kernel(const Shape *shape)
{
    return shape->grid[0];
}

/* Whether a harness may launch work of this name to clear L2, or to keep a stream busy. */
bool shape_may_flush(const char *name);

typedef struct {
    gint64 start, end; /* CLOCK_REALTIME nanoseconds */
} Interval;

typedef struct {
    Interval time;
    const Shape *shape;
    const char *device; /* its UUID, interned */
    guint32 correlation;
    bool left_out;
    guint16 process; /* its index among the trace's `ranks` */
} Work;

/* One pass through an NVTX range. */
typedef struct {
    Interval whole;   /* `time`, and all the while that the host was in the range */
    Interval time;    /* from the first start to the last end of what it launched */
    const char *name; /* interned */
    guint16 process;
} Pass;

/* One timing call of a harness. */
typedef struct {
    const char *name; /* interned */
    GStrv files;      /* of Python, that called it or ran inside it; only in a warm-up */
    GArray *gpu,
        *host;    /* doubles: the nanoseconds of each iteration, of which there is one at least */
    GArray *work; /* of Work, in all of them */
    guint last;   /* where that of the last one begins */
} TimedCase;

TimedCase *timed_case_new(const char *name);
void timed_case_free(void *data);

/* Of a typical iteration, in nanoseconds. A case that launches nothing has the host's time. */
double timed_case_host_time(const TimedCase *timed);
double timed_case_time(const TimedCase *timed);

#define NO_RANK (-1)

typedef struct {
    GArray *work;      /* of Work, by start */
    GArray *passes;    /* of Pass, by start */
    GArray *pauses;    /* of Interval, by start: our own evictions of L2, and waits for a turn */
    GPtrArray *shapes; /* owns those that `work` points to */
    GPtrArray *cases;  /* of TimedCase */
    GArray *ranks;     /* a gint for each process that did work: its rank in a job, or NO_RANK */
    GStrv notes;       /* for the report */
    Facts *devices;    /* UUID to model, for those that did work */
    double memory;     /* the most bytes that one process had allocated at once */
    double occupied;   /* the seconds that all work took, with what was left out of `work` */
    double computing;  /* those of them that were not copies or memsets */
    double in_calls;   /* and those that were inside timing calls */
    guint processes;   /* how many started CUDA */
    guint workers;     /* and how many of those launched anything */
} Trace;

Trace *trace_new(void);
void trace_free(Trace *trace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trace, trace_free)

/* Widens `outer`, which may be zero, to hold `inner`, which may too. */
static inline void interval_cover(Interval *outer, Interval inner)
{
    outer->start =
        outer->end && (!inner.end || outer->start < inner.start) ? outer->start : inner.start;
    outer->end = MAX(outer->end, inner.end);
}

/* By start. It also orders Work and Pass, which begin with their Interval. */
int interval_compare(const void *left, const void *right);
