/* Times the cases of a Python harness, for helpers/python/cases/. One thread calls
 * these, and a case has the GPU to itself from its beginning to its end.
 *
 * The GPU is idle and all records are collected at both ends of an iteration, so whatever the trace
 * has between the two lines belongs to it. */
#include "helpers/tracer/activity.h"
#include "helpers/tracer/bandwidth.h"
#include "helpers/tracer/cold.h"
#include "helpers/tracer/contexts.h"
#include "helpers/tracer/output.h"
#include "helpers/tracer/turns.h"

#include <stdlib.h>

#define FEWEST_ITERATIONS 6
#define MOST_ITERATIONS 60

/* A slow case makes do with fewer, once they have taken this many nanoseconds. */
#define FEWEST_SLOW_ITERATIONS 3
#define ENOUGH_TIME 50000000

/* Iterations go on until their median is known to within about one part in this many. */
#define PRECISION 400

/* Half of the step in which the GPU's clock moves, in nanoseconds. */
#define LEAST_DEVIATION 16

static struct {
    uint64_t began;
    uint64_t times[MOST_ITERATIONS];
    size_t count;
} timed;

static int ascending(const void *left, const void *right)
{
    const uint64_t *a = left, *b = right;
    return (*a > *b) - (*a < *b);
}

/* Whether this process is being traced. If not, none of the others but a note may be called. */
EXPORTED int noisegate_is_tracing(void);
int noisegate_is_tracing(void)
{
    return activity_is_started();
}

EXPORTED void noisegate_note(const char *text);
void noisegate_note(const char *text)
{
    output_line(TRACE_NOTE, NO_NUMBERS, text);
    output_commit();
}

/* For a decided case. */
EXPORTED void noisegate_case_skip(void);
void noisegate_case_skip(void)
{
    bandwidth_sound();
}

EXPORTED void noisegate_case_begin(const char *name);
void noisegate_case_begin(const char *name)
{
    turns_pass_begins();
    bandwidth_await();
    output_line(TRACE_CASE, NO_NUMBERS, name);
    timed.began = output_time();
    timed.count = 0;
}

EXPORTED void noisegate_case_file(const char *path);
void noisegate_case_file(const char *path)
{
    output_line(TRACE_CASE_FILE, NO_NUMBERS, path);
}

EXPORTED void noisegate_iteration_begin(int flush);
void noisegate_iteration_begin(int flush)
{
    contexts_synchronize();
    if (flush && cold_evict(NULL))
        contexts_synchronize();
    activity_take_times();
    output_line(TRACE_ITERATION, NO_NUMBERS, NULL);
}

/* Gives the nanoseconds for which the GPU was busy. One that is not `kept` only warms up. */
EXPORTED uint64_t noisegate_iteration_end(uint64_t on_host, int kept);
uint64_t noisegate_iteration_end(uint64_t on_host, int kept)
{
    contexts_synchronize();
    uint64_t busy = activity_take_times().busy;
    output_line(TRACE_CALLED, NUMBERS(busy), NULL);
    if (kept && timed.count < MOST_ITERATIONS) {
        timed.times[timed.count++] = busy ? busy : on_host;
        output_line(TRACE_TIMED, NUMBERS(busy, on_host), NULL);
    }
    return busy;
}

/* The median's standard error is about the distance between the quartiles over the root of the
 * count. */
EXPORTED int noisegate_case_wants_more(void);
int noisegate_case_wants_more(void)
{
    size_t count = timed.count;
    if (count >= FEWEST_SLOW_ITERATIONS && output_time() - timed.began > ENOUGH_TIME)
        return false;
    if (count < FEWEST_ITERATIONS)
        return true;
    qsort(timed.times, count, sizeof *timed.times, ascending);
    uint64_t spread = timed.times[count - 1 - count / 4] - timed.times[count / 4] + LEAST_DEVIATION;
    uint64_t median = timed.times[count / 2];
    double parts = (double)spread * PRECISION / (double)median;
    return count < MOST_ITERATIONS && parts * parts > (double)count;
}

/* Gives whether nothing more is wanted of the process. */
EXPORTED int noisegate_case_end(int finished);
int noisegate_case_end(int finished)
{
    contexts_synchronize();
    output_line(TRACE_CASE_END, NUMBERS(finished != 0), NULL);
    turns_pass_ends();
    return turns_rest();
}
