/* Gating across a benchmark's GPU metrics, where no single row tells the truth. A trial calls these
 * at each look, on fresh copies of all the benchmark's metrics. */
#pragma once

#include "gate/kernels/log.h"
#include "gate/verdict/rules.h"

/* What a traced process yields, besides MEASURE_KERNEL for each shape of each kernel. */
#define MEASURE_BUSY "gpu_time"    /* while any work ran, summed over the devices */
#define MEASURE_SPAN "gpu_span"    /* from the first start to the last end */
#define MEASURE_LOOP "loop_time"   /* less one-off waits; with `range:`, the sum of the passes */
#define MEASURE_RANGE "range_time" /* the span of one pass; optional unless `range:` names it */

/* Before `gate:` is applied and anything is judged: adds the kernels' metrics, and proposes which
 * of all are gated, and how strictly. */
void kernels_match(GPtrArray *metrics, const KernelLog *log, const GateRules *rules);

/* After each metric has its own verdict: may overrule one in the light of the others. */
void kernels_weigh(GPtrArray *metrics, const GateRules *rules);
