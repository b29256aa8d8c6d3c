/* Gating across a benchmark's GPU metrics, where no single row tells the truth. A trial calls these
 * at each look, on fresh copies of all the benchmark's metrics. */
#pragma once

#include "gate/verdict/rules.h"

/* What a traced process yields. For each shape of each kernel, under the case KERNEL/SHAPE, that is
 * MEASURE_KERNEL and MEASURE_LAUNCHES, from which the rows for the kernel are made. */
#define MEASURE_BUSY "gpu_time"      /* while any work ran, summed over the devices */
#define MEASURE_SPAN "gpu_span"      /* from the first start to the last end */
#define MEASURE_LOOP "loop_time"     /* less one-off waits; or the passes of a glob, summed */
#define MEASURE_RANGE "range_time"   /* the span of one pass; optional unless `range:` names it */
#define MEASURE_KERNEL "kernel_time" /* of one launch */
#define MEASURE_LAUNCHES "launches"

#define FACT_PASSES "iterations" /* of a range */
#define FACT_GRID "grid"         /* these two of MEASURE_KERNEL, unless it is a copy or a memset */
#define FACT_BLOCK "block"
#define FACT_NAME "name"   /* the rest of MEASURE_LAUNCHES */
#define FACT_ORDER "order" /* rises with the time of the first launch */
#define FACT_NEXT "next "  /* and a name: how often that was launched right after this kernel */
#define FACT_PREVIOUS "previous "

/* Before `gate:` is applied and anything is judged: may merge, add, drop and ungate metrics. */
void kernels_match(GPtrArray *metrics, const GateRules *rules);

/* After each metric has its own verdict: may overrule one in the light of the others. */
void kernels_weigh(GPtrArray *metrics, const GateRules *rules);

/* Whether harnesses use work of this name to clear L2, or to hold a stream back, between launches.
 */
bool kernel_may_flush(const char *name);
