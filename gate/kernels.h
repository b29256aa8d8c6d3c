/* Gating across a benchmark's GPU metrics, where no single row tells the truth. A trial calls these
 * at each look, on fresh copies of all the benchmark's metrics. */
#pragma once

#include "gate/rules.h"

/* Before `gate:` is applied and anything is judged: may merge, add, drop and ungate metrics. */
void kernels_match(GPtrArray *metrics, const GateRules *rules) __attribute__((weak));

/* After each metric has its own verdict: may overrule one in the light of the others. */
void kernels_weigh(GPtrArray *metrics, const GateRules *rules) __attribute__((weak));
