/* CUPTI's records. */
#pragma once

#include "helpers/tracer/tracer.h"

bool activity_start(void);

/* Writes out every buffer whose work has ended. True if that was all of them. */
bool activity_collect(void);

/* Writes out everything, and finds out whether the records still come to us. */
void activity_finish(void);

bool activity_is_started(void);

/* Collects, and gives the nanoseconds of the work since the previous call. */
typedef struct {
    uint64_t span;    /* from the first start to the last end */
    uint64_t busy;    /* in which any of it ran */
    uint64_t flushes; /* of L2, which are in neither */
} Times;
Times activity_take_times(void);
