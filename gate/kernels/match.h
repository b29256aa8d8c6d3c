/* Turns a trial's launches into metrics, and describes what the GPU did, for the policy. A trial
 * calls this at each look, on fresh copies of all the row's metrics. */
#pragma once

#include "gate/kernels/log.h"
#include "gate/verdict/rules.h"

/* What a traced process yields, besides MEASURE_KERNEL for each shape of each kernel. */
#define MEASURE_BUSY "gpu_time"    /* while any work ran, summed over the devices */
#define MEASURE_SPAN "gpu_span"    /* from the first start to the last end */
#define MEASURE_LOOP "loop_time"   /* less one-off waits; with `range:`, the sum of the passes */
#define MEASURE_RANGE "range_time" /* the span of one pass; optional unless `range:` names it */

/* What it yields in place of all those if its harness's timing calls are cases. */
#define MEASURE_CASE "time"      /* for which the GPU is busy in one call */
#define MEASURE_HOST "host_time" /* that the call takes to return */
#define TIMER_CASE "cupti by case"

static inline bool metric_is_of_case(const Metric *metric)
{
    return metric->source == SOURCE_HARNESS && g_strcmp0(metric->timer, TIMER_CASE) == 0;
}

#define FACT_LAUNCHES "launches" /* of a kernel, in one process or call */

/* Facts of a job of several ranks. */
#define FACT_RANK "slowest rank" /* of a range, and of MEASURE_BUSY */
#define FACT_COLLECTIVE "collective"

static inline bool metric_is_collective(const Metric *metric)
{
    return facts_get(metric->facts[SIDE_BASE], FACT_COLLECTIVE) ||
           facts_get(metric->facts[SIDE_HEAD], FACT_COLLECTIVE);
}

typedef struct {
    bool adaptive;      /* the program fills a time budget, so its totals mean nothing */
    bool launches_gone; /* so a slower kernel may have taken over their work */
    bool ranged;        /* `range:` says what is measured */
    double idle;        /* the share of base's loop in which the GPU did nothing */
} GpuWork;

/* Adds the kernels' metrics. Those of kernels and ranges that say too little to judge by are
 * proposed as only shown. */
GpuWork kernels_match(GPtrArray *metrics, const KernelLog *log, Iterations iterations);

/* Whether this is the loop's time, and only repeats what a judged total says. */
bool kernels_loop_repeats(const Metric *metric, const GPtrArray *metrics);
