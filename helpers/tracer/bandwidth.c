#include "helpers/tracer/bandwidth.h"

#include "helpers/tracer/activity.h"
#include "helpers/tracer/cold.h"
#include "helpers/tracer/contexts.h"
#include "helpers/tracer/output.h"

#define FLUSHES 4

/* The bandwidth is full within one part in this many. */
#define PRECISION 25

/* A slower speed that lasts for so many nanoseconds is the new best. */
#define PATIENCE 500000000

static uint64_t best = UINT64_MAX;

static uint64_t time_flushes(int count)
{
    while (count--)
        cold_try_evict(NULL);
    contexts_synchronize();
    return activity_take_times().flushes;
}

uint64_t bandwidth_sound(void)
{
    time_flushes(1); /* which finds L2 as the program left it */
    uint64_t time = time_flushes(FLUSHES);
    best = time && time < best ? time : best;
    return time;
}

void bandwidth_await(void)
{
    uint64_t began = output_time();
    for (uint64_t time; (time = bandwidth_sound()) && time - best > best / PRECISION;) {
        if (output_time() - began > PATIENCE) {
            best = time;
            return;
        }
    }
}
