/* Watches the GPUs that a benchmark uses while one of its processes runs. */
#pragma once

#include "runner/gpu/nvml.h"

typedef struct Monitor Monitor;

/* `nvml` must outlive it. */
Monitor *monitor_new(const Nvml *nvml);
void monitor_free(Monitor *monitor);

/* Watches this GPU too, from the next start on. */
void monitor_add(Monitor *monitor, const char *uuid, const char *model);

/* Call these while none of the benchmark's processes exists. */
void monitor_start(Monitor *monitor);
void monitor_stop(Monitor *monitor);

/* The throttle reasons seen between the last start and stop. */
guint64 monitor_throttling(const Monitor *monitor);

/* Whether a process was on a GPU then, other than the `ours` that the benchmark is known to have.
 */
bool monitor_saw_stranger(const Monitor *monitor, guint ours);

/* Enters the GPUs, with all that has been seen of them, in a list of Gpu that may have them. */
void monitor_record(const Monitor *monitor, GPtrArray *gpus);
