/* What noisegate and its tracer agree on. Each traced process writes one text file: a line is a
 * letter, some decimal numbers and, for some letters, text up to the line's end. Times are
 * CLOCK_REALTIME nanoseconds. */
#pragma once

#define TRACER_FILE "libnoisegate-tracer.so"

/* The name of the thread that the tracer adds to a process. */
#define TRACER_THREAD "noisegate"

/* The folder that takes the traces. */
#define TRACER_FOLDER_VARIABLE "NOISEGATE_TRACE"

/* The ranges that are measured, as lines of fnmatch patterns. Without it, all work is measured. */
#define TRACER_RANGES_VARIABLE "NOISEGATE_RANGES"

/* Set to flush L2 once in each measured range or, without any, before each launch. */
#define TRACER_COLD_VARIABLE "NOISEGATE_COLD"

/* Set to take turns: the folder of two named pipes. The process writes TURN_ASK to the first and
 * waits for a TurnGrant on the second. Its turn lasts until it asks again, or writes TURN_DONE or
 * TURN_ASIDE. The pytest plugin takes its turns in the same way. */
#define TRACER_TURNS_VARIABLE "NOISEGATE_TURNS"
#define TURN_ASK_PIPE "ask"
#define TURN_GO_PIPE "go"
#define TURN_ASK '?'
#define TURN_DONE '.'
#define TURN_REST '-'  /* it is done, and waits for a grant before it goes on as a free process */
#define TURN_ASIDE ',' /* it leaves the GPU alone for now, but its time is still measured */

/* helpers/python/noisegate_pytest.py unpacks this too. */
typedef struct {
    int cpu;   /* to run on */
    int whole; /* the turn is to last until the process ends */
    int last;  /* it is for the last case that is wanted of the process */
} TurnGrant;

/* Set if several processes use the GPU, which then ask for turns as one. */
#define TRACER_JOB_VARIABLE "NOISEGATE_JOB"

/* A path that the processes which run beside this one have too, for flock. */
#define TRACER_LOCK_VARIABLE "NOISEGATE_GPU_LOCK"

/* A folder that is to get a copy of each cubin that is loaded. Only an untimed run can bear that.
 */
#define TRACER_MODULES_VARIABLE "NOISEGATE_MODULES"

/* Set if only a harness's cases are measured. It names a file with a line for each that is still to
 * be timed, and all are if there is no such file. The second variable names the Python hook. */
#define TRACER_CASES_VARIABLE "NOISEGATE_CASES"
#define TRACER_HOOK_VARIABLE "NOISEGATE_CASES_HOOK"

/* In head's warm-up, the file with this added to that name has a line for each of base's cases: its
 * nanoseconds, a space and its name. */
#define TRACER_BASE_SUFFIX ".base"

/* Set by users whose CUPTI is in no usual place. */
#define TRACER_CUPTI_VARIABLE "NOISEGATE_CUPTI"

/* Longer text is cut. */
#define TRACE_TEXT_LIMIT 16000
#define TRACE_NUMBERS_LIMIT 8
#define TRACE_LINE_LIMIT (TRACE_TEXT_LIMIT + 21 * TRACE_NUMBERS_LIMIT + 3)

typedef enum {
    TRACE_DEVICE = 'D',    /* id, "UUID MODEL" */
    TRACE_RANK = 'K',      /* the one that a launcher gave the process */
    TRACE_SHAPE = 'S',     /* grid x y z, block x y z, registers, shared bytes, mangled name */
    TRACE_WORK = 'W',      /* start, end, device, correlation id, shape (counted from 0) */
    TRACE_TAKEN = 'A',     /* time, bytes of GPU memory that were allocated */
    TRACE_FREED = 'a',     /* and released */
    TRACE_FLUSH = 'F',     /* start, end, device: the tracer's own eviction of L2 */
    TRACE_HELD = 'H',      /* start, end: it waited for other processes */
    TRACE_CALL = 'C',      /* thread, correlation id: a launch, once any range has been opened */
    TRACE_PUSH = '(',      /* thread, domain, name; or 0, id, name for a range of the process */
    TRACE_POP = ')',       /* the same two numbers */
    TRACE_CLOCK = 'T',     /* the time of the push or pop that follows, for a measured range */
    TRACE_CASE = '{',      /* its name */
    TRACE_CASE_FILE = 'P', /* a Python file that called it, or ran inside it */
    TRACE_ITERATION = '<', /* one begins */
    TRACE_CALLED = '=',    /* one ends, or a call that is none: nanoseconds on the GPU */
    TRACE_TIMED = '>',     /* and ends, and counts: nanoseconds on the GPU, and on the host */
    TRACE_CASE_END = '}',  /* 1, or 0 if it raised an exception */
    TRACE_NOTE = 'N',      /* text for the report */
    TRACE_LENT = '+',      /* CUPTI took a buffer, whose records are lost unless it comes back */
    TRACE_RETURNED = '-',  /* and it did */
    TRACE_DROPPED = 'X',   /* how many records CUPTI lost */
    TRACE_RIVAL = 'R',     /* another client has CUPTI */
    TRACE_FAULT = '!',     /* why tracing failed, and the way out */
} TraceTag;

/* Copies and memsets are shapes too, with names that no kernel can have. */
#define TRACE_MEMSET "[memset]"
