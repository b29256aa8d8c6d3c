/* In a container, NVML's process ids may be the host's. So strangers are found by counting: there
 * should be no process before a run or after it, and no more during it than left a trace. The
 * processes of other containers may not be listed at all, but hold memory both before and after. */
#include "runner/gpu/monitor.h"

#include "runner/machine/describe.h"
#include "util/list.h"

#include <math.h>

#define SAMPLING_PERIOD (100 * G_TIME_SPAN_MILLISECOND)

/* What a process takes besides its own allocations: its context and its code. */
#define CONTEXT_BYTES 1e9

/* Of the host's free memory, for a GPU that has none of its own. The processes need the rest. */
#define HOST_SHARE 0.5

typedef struct {
    char *uuid, *model;
    NvmlDevice *device; /* NULL if NVML does not know it */
    double lowest_clock, highest_clock, highest_temperature;
    guint64 throttling;
    bool held_before; /* its memory, at the latest start */
} Watched;

typedef struct {
    gint64 time;
    guint64 reasons;
} Throttling;

/* Free bytes. */
typedef struct {
    NvmlDevice *device;
    double before, least;
} Space;

struct Monitor {
    const Nvml *nvml;
    GPtrArray *watched;
    GThread *thread;
    GAsyncQueue *stop;
    guint starts; /* that have not been stopped */
    GPtrArray *spaces;

    GArray *throttling; /* these are of the latest run */
    GHashTable *glimpsed;
    GHashTable *processes; /* those in two samples: no context comes and goes within one */
    bool occupied;
};

static void watched_free(void *data)
{
    Watched *watched = data;
    g_free(watched->uuid);
    g_free(watched->model);
    g_free(watched);
}

Monitor *monitor_new(const Nvml *nvml)
{
    Monitor monitor = {nvml,
                       g_ptr_array_new_with_free_func(watched_free),
                       .stop = g_async_queue_new(),
                       .spaces = g_ptr_array_new_with_free_func(g_free),
                       .throttling = g_array_new(FALSE, FALSE, sizeof(Throttling)),
                       .glimpsed = g_hash_table_new(NULL, NULL),
                       .processes = g_hash_table_new(NULL, NULL)};
    return g_memdup2(&monitor, sizeof monitor);
}

void monitor_free(Monitor *monitor)
{
    g_ptr_array_unref(monitor->watched);
    g_async_queue_unref(monitor->stop);
    g_ptr_array_unref(monitor->spaces);
    g_array_unref(monitor->throttling);
    g_hash_table_unref(monitor->glimpsed);
    g_hash_table_unref(monitor->processes);
    g_free(monitor);
}

void monitor_add(Monitor *monitor, const char *uuid, const char *model)
{
    FOR_EACH (const Watched, known, monitor->watched) {
        if (g_str_equal(known->uuid, uuid))
            return;
    }
    Watched watched = {
        g_strdup(uuid), g_strdup(model), nvml_device_of(monitor->nvml, uuid), NAN, NAN, NAN};
    g_ptr_array_add(monitor->watched, g_memdup2(&watched, sizeof watched));
}

static void note_sample(Monitor *monitor, Watched *watched, const GpuSample *sample)
{
    for (guint i = 0; i < sample->process_count; i++) {
        void *process = GUINT_TO_POINTER(sample->processes[i]);
        if (!g_hash_table_add(monitor->glimpsed, process))
            g_hash_table_add(monitor->processes, process);
    }
    if (sample->throttling & THROTTLE_IDLE)
        return;
    watched->lowest_clock = fmin(watched->lowest_clock, sample->clock);
    watched->highest_clock = fmax(watched->highest_clock, sample->clock);
    watched->highest_temperature = fmax(watched->highest_temperature, sample->temperature);
    watched->throttling |= sample->throttling;
    if (sample->throttling)
        g_array_append_vals(monitor->throttling,
                            &(Throttling){g_get_real_time() * 1000, sample->throttling}, 1);
}

static void sample_all(Monitor *monitor, bool running)
{
    FOR_EACH (Space, space, monitor->spaces)
        space->least = fmin(space->least, nvml_free_memory(monitor->nvml, space->device));
    FOR_EACH (Watched, watched, monitor->watched) {
        GpuSample sample;
        if (!watched->device)
            continue;
        nvml_sample(monitor->nvml, watched->device, &sample);
        if (running)
            note_sample(monitor, watched, &sample);
        else
            monitor->occupied = monitor->occupied || sample.process_count;
    }
}

static void *keep_sampling(void *data)
{
    Monitor *monitor = data;
    do
        sample_all(monitor, true);
    while (!g_async_queue_timeout_pop(monitor->stop, SAMPLING_PERIOD));
    return NULL;
}

void monitor_start(Monitor *monitor, bool weigh)
{
    if (monitor->starts++)
        return;
    g_ptr_array_set_size(monitor->spaces, 0);
    for (NvmlDevice *device;
         weigh && (device = nvml_device_at(monitor->nvml, monitor->spaces->len));) {
        Space space = {device, nvml_free_memory(monitor->nvml, device), NAN};
        g_ptr_array_add(monitor->spaces, g_memdup2(&space, sizeof space));
    }
    g_array_set_size(monitor->throttling, 0);
    monitor->occupied = false;
    g_hash_table_remove_all(monitor->glimpsed);
    g_hash_table_remove_all(monitor->processes);
    sample_all(monitor, false);
    FOR_EACH (Watched, watched, monitor->watched)
        watched->held_before = watched->device && nvml_memory_held(monitor->nvml, watched->device);
    monitor->thread = g_thread_new("gpu monitor", keep_sampling, monitor);
}

void monitor_stop(Monitor *monitor)
{
    if (--monitor->starts)
        return;
    g_async_queue_push(monitor->stop, monitor);
    g_thread_join(monitor->thread);
    sample_all(monitor, false);
    FOR_EACH (const Watched, watched, monitor->watched)
        monitor->occupied |=
            watched->held_before && nvml_memory_held(monitor->nvml, watched->device);
}

/* NVML cannot weigh a MIG slice by its index, nor a GPU whose memory is the host's at all. */
static double share_taken(const Monitor *monitor, const Watched *watched, double traced)
{
    double free = watched->device ? nvml_free_memory(monitor->nvml, watched->device) : NAN;
    FOR_EACH (const Space, space, monitor->spaces) {
        if (space->device == watched->device && space->before > 0)
            return fmax(space->before - space->least, traced) / space->before;
    }
    return (traced + CONTEXT_BYTES) / (free > 0 ? free : HOST_SHARE * memory_available());
}

double monitor_memory_taken(const Monitor *monitor, double traced)
{
    double taken = 0;
    FOR_EACH (const Watched, watched, monitor->watched)
        taken = fmax(taken, share_taken(monitor, watched, traced));
    return taken;
}

guint64 monitor_throttling(const Monitor *monitor, Interval time)
{
    guint64 reasons = 0;
    FOR_EACH_VALUE (const Throttling, seen, monitor->throttling)
        reasons |= seen->time >= time.start && seen->time <= time.end ? seen->reasons : 0;
    return reasons;
}

bool monitor_saw_stranger(const Monitor *monitor, guint ours)
{
    return monitor->occupied || g_hash_table_size(monitor->processes) > ours;
}

static Gpu *record_for(const Monitor *monitor, const Watched *watched, GPtrArray *gpus)
{
    FOR_EACH (Gpu, known, gpus) {
        if (g_strcmp0(known->uuid, watched->uuid) == 0)
            return known;
    }
    Gpu *gpu = record_append(gpus, &gpu_type);
    gpu->uuid = g_strdup(watched->uuid);
    gpu->model = g_strdup(watched->model);
    if (watched->device)
        nvml_describe(monitor->nvml, watched->device, gpu);
    return gpu;
}

void monitor_record(const Monitor *monitor, GPtrArray *gpus)
{
    FOR_EACH (const Watched, watched, monitor->watched) {
        Gpu *gpu = record_for(monitor, watched, gpus);
        gpu->lowest_clock = fmin(gpu->lowest_clock, watched->lowest_clock);
        gpu->highest_clock = fmax(gpu->highest_clock, watched->highest_clock);
        gpu->highest_temperature = fmax(gpu->highest_temperature, watched->highest_temperature);
        FOR_EACH_THROTTLE_REASON (bit) {
            if (watched->throttling >> bit & 1)
                strv_add_once(&gpu->throttling, throttle_reasons[bit]);
        }
    }
}
