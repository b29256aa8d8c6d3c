/* The driver's management library, loaded when asked for. Nothing here changes a setting. */
#pragma once

#include "gate/model/hardware.h"

typedef struct Nvml Nvml;
typedef struct NvmlDevice NvmlDevice;

#define NVML_PROCESS_LIMIT 256

/* What could not be read is NaN or 0. */
typedef struct {
    double clock, temperature; /* MHz of the SMs, and degrees Celsius */
    guint64 throttling;        /* a bit for each of throttle_reasons */
    guint process_count;
    guint32 processes[NVML_PROCESS_LIMIT]; /* ids, perhaps of a namespace that is not ours */
} GpuSample;

/* By bit. The lowest only says that the GPU is idle. */
#define THROTTLE_IDLE 1
#define THROTTLE_TROUBLE 0xe8 /* heat or the power supply, as opposed to a setting */
#define THROTTLE_REASON_COUNT 9
extern const char *const throttle_reasons[THROTTLE_REASON_COUNT];
#define FOR_EACH_THROTTLE_REASON(bit) for (guint bit = 1; bit < THROTTLE_REASON_COUNT; bit++)

/* Fails, with the cause and the way out, unless there is at least one GPU. */
Nvml *nvml_open(GError **error);
void nvml_close(Nvml *nvml);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Nvml, nvml_close)

/* NULL if there is no such device. NVML's order is not CUDA's. */
NvmlDevice *nvml_device_at(const Nvml *nvml, guint index);
NvmlDevice *nvml_device_of(const Nvml *nvml, const char *uuid);

/* Sets the fields that do not change during a run, and leaves those that it cannot read. */
void nvml_describe(const Nvml *nvml, NvmlDevice *device, Gpu *gpu);

/* The bytes of its memory that are free; NaN if that cannot be read. */
double nvml_free_memory(const Nvml *nvml, NvmlDevice *device);

/* Whether something other than a desktop holds memory on it. That shows a process of another
 * container too, which a sample may not list. */
bool nvml_memory_held(const Nvml *nvml, NvmlDevice *device);

void nvml_sample(const Nvml *nvml, NvmlDevice *device, GpuSample *sample);
