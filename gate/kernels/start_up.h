/* The times that include a process's start-up: wall, cpu and gpu_span.
 *
 * A side's processes that load side by side are a crowd, and share their luck. They agree closely
 * on a time that may be off by a quarter, so it proves no change. At most it gives a reason to
 * measure start-up again, a pair at a time. */
#pragma once

#include "gate/model/metric.h"

/* For a crowd's trial, before each look: takes start-up out of what it decides. */
void start_up_set_aside(GPtrArray *metrics);

/* When that trial is over. What looks harmless passes, unless the config names it. */
void start_up_conclude(GPtrArray *metrics);

/* Why start-up has to be measured again, from the weakest reason to the strongest. */
typedef enum {
    DOUBT_NONE,
    DOUBT_LOOKS_WORSE, /* by its threshold, and nothing else fails */
    DOUBT_NAMED,       /* by `gate:` or `limits:` */
} Doubt;

Doubt start_up_doubt(const GPtrArray *metrics);

/* For the trial that measures it again, before each look. */
void start_up_keep_only(GPtrArray *metrics);

/* Puts copies of that trial's metrics in the place of the crowd's. */
void start_up_replace(GPtrArray *metrics, const GPtrArray *again);
