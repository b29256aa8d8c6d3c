/* Watches the GPUs that a benchmark uses while one of its processes runs. */
#pragma once

#include "runner/gpu/nvml.h"
#include "runner/gpu/trace.h"

typedef struct Monitor Monitor;

/* `nvml` must outlive it. */
Monitor *monitor_new(const Nvml *nvml);
void monitor_free(Monitor *monitor);

/* Watches this GPU too, from the next start on. */
void monitor_add(Monitor *monitor, const char *uuid, const char *model);

/* Call these while none of the benchmark's processes exists. They nest. `weigh` has the memory of
 * every GPU watched too. */
void monitor_start(Monitor *monitor, bool weigh);
void monitor_stop(Monitor *monitor);

/* The largest share of its free memory that a watched GPU lost during a run that was weighed,
 * whose trace shows a peak of `traced` bytes. */
double monitor_memory_taken(const Monitor *monitor, double traced);

/* The throttle reasons seen in a stretch of the time between the last start and stop. */
guint64 monitor_throttling(const Monitor *monitor, Interval time);

/* Whether a process was on a GPU then, other than the `ours` that the benchmark is known to have.
 */
bool monitor_saw_stranger(const Monitor *monitor, guint ours);

/* Enters the GPUs, with all that has been seen of them, in a list of Gpu that may have them. */
void monitor_record(const Monitor *monitor, GPtrArray *gpus);
