/* What noisegate and its tracer agree on. Each traced process writes one text file: a line is a
 * letter, some decimal numbers and, for some letters, text up to the line's end. Times are
 * CLOCK_REALTIME nanoseconds. */
#pragma once

#define TRACER_FILE "libnoisegate-tracer.so"

/* The folder that takes the traces. */
#define TRACER_FOLDER_VARIABLE "NOISEGATE_TRACE"

/* Set to flush L2 before each launch if empty, else once in each range that matches one of its
 * lines, which are fnmatch patterns. */
#define TRACER_COLD_VARIABLE "NOISEGATE_COLD"

/* Set to look up each kernel's stack frame, at a cost that only an untimed run can bear. */
#define TRACER_FRAMES_VARIABLE "NOISEGATE_FRAMES"

/* Set by users whose CUPTI is in no usual place. */
#define TRACER_CUPTI_VARIABLE "NOISEGATE_CUPTI"

/* Longer text is cut. */
#define TRACE_TEXT_LIMIT 16000
#define TRACE_NUMBERS_LIMIT 8
#define TRACE_LINE_LIMIT (TRACE_TEXT_LIMIT + 21 * TRACE_NUMBERS_LIMIT + 3)

typedef enum {
    TRACE_DEVICE = 'D',   /* id, "UUID MODEL" */
    TRACE_SHAPE = 'S',    /* grid x y z, block x y z, registers, shared bytes, mangled name */
    TRACE_FRAME = 'M',    /* bytes of local memory for each thread, mangled name */
    TRACE_WORK = 'W',     /* start, end, device, correlation id, shape (counted from 0) */
    TRACE_FLUSH = 'F',    /* start, end, device: the tracer's own eviction of L2 */
    TRACE_CALL = 'C',     /* thread, correlation id: a launch, once any range has been opened */
    TRACE_PUSH = '(',     /* thread, domain, name; or 0, id, name for a range of the process */
    TRACE_POP = ')',      /* the same two numbers */
    TRACE_LENT = '+',     /* CUPTI took a buffer, whose records are lost unless it comes back */
    TRACE_RETURNED = '-', /* and it did */
    TRACE_DROPPED = 'X',  /* how many records CUPTI lost */
    TRACE_RIVAL = 'R',    /* another client has CUPTI */
    TRACE_FAULT = '!',    /* why tracing failed, and the way out */
} TraceTag;

/* Copies and memsets are shapes too, with names that no kernel can have. */
#define TRACE_MEMSET "[memset]"
