/* nvml.h is missing from some toolkits, so the little that is used is declared here. */
#include "runner/gpu/nvml.h"

#include <dlfcn.h>
#include <math.h>

#define TEXT_SIZE 128
#define CLOCK_OF_SMS 1
#define SENSOR_ON_DIE 0

/* A process's entry starts with its id. Drivers 535.43 to 535.86 made it longer. */
#define ENTRY_WORDS 6
#define LONG_ENTRY_WORDS 8
#define LONG_ENTRY_DRIVERS "^535\\.(4[3-9]|[5-7]\\d|8[0-6])\\b"

/* An unused GPU has a few MiB in use, and one CUDA context takes hundreds. */
#define UNUSED_BYTES (128 << 20)

const char *const throttle_reasons[THROTTLE_REASON_COUNT] = {
    "idle",         "application clocks", "power cap",        "hardware slowdown",
    "sync boost",   "software thermal",   "hardware thermal", "power brake",
    "display clock"};

typedef struct {
    unsigned long long total, free, used;
} Memory;

/* Here `used` leaves out what the driver reserves. */
typedef struct {
    unsigned version;
    unsigned long long total, reserved, free, used;
} Memory2;
#define MEMORY2_VERSION (sizeof(Memory2) | 2U << 24)

/* Each returns 0 for success. */
struct Nvml {
    int (*init)(void), (*shutdown)(void);
    const char *(*explain)(int result);
    int (*driver)(char *text, unsigned size);
    int (*cuda)(int *version);
    int (*by_index)(unsigned index, NvmlDevice **device);
    int (*by_uuid)(const char *uuid, NvmlDevice **device);
    int (*name)(NvmlDevice *, char *text, unsigned size);
    int (*uuid)(NvmlDevice *, char *text, unsigned size);
    int (*capability)(NvmlDevice *, int *major, int *minor);
    int (*memory)(NvmlDevice *, Memory *memory);
    int (*memory2)(NvmlDevice *, Memory2 *memory);
    int (*power_limit)(NvmlDevice *, unsigned *milliwatts);
    int (*ecc)(NvmlDevice *, unsigned *current, unsigned *pending);
    int (*mig)(NvmlDevice *, unsigned *current, unsigned *pending);
    int (*clock)(NvmlDevice *, int kind, unsigned *megahertz);
    int (*temperature)(NvmlDevice *, int sensor, unsigned *degrees);
    int (*throttling)(NvmlDevice *, unsigned long long *reasons);
    int (*processes)(NvmlDevice *, unsigned *count, void *entries);
    int (*displays)(NvmlDevice *, unsigned *count, void *entries);
    size_t entry_words;
};

/* Where a function has had two names, the later row serves older drivers. */
static const struct {
    const char *symbol;
    size_t offset;
} functions[] = {
    {"nvmlInit_v2", offsetof(Nvml, init)},
    {"nvmlShutdown", offsetof(Nvml, shutdown)},
    {"nvmlErrorString", offsetof(Nvml, explain)},
    {"nvmlSystemGetDriverVersion", offsetof(Nvml, driver)},
    {"nvmlSystemGetCudaDriverVersion_v2", offsetof(Nvml, cuda)},
    {"nvmlDeviceGetHandleByIndex_v2", offsetof(Nvml, by_index)},
    {"nvmlDeviceGetHandleByUUID", offsetof(Nvml, by_uuid)},
    {"nvmlDeviceGetName", offsetof(Nvml, name)},
    {"nvmlDeviceGetUUID", offsetof(Nvml, uuid)},
    {"nvmlDeviceGetCudaComputeCapability", offsetof(Nvml, capability)},
    {"nvmlDeviceGetMemoryInfo", offsetof(Nvml, memory)},
    {"nvmlDeviceGetMemoryInfo_v2", offsetof(Nvml, memory2)},
    {"nvmlDeviceGetEnforcedPowerLimit", offsetof(Nvml, power_limit)},
    {"nvmlDeviceGetEccMode", offsetof(Nvml, ecc)},
    {"nvmlDeviceGetMigMode", offsetof(Nvml, mig)},
    {"nvmlDeviceGetClockInfo", offsetof(Nvml, clock)},
    {"nvmlDeviceGetTemperature", offsetof(Nvml, temperature)},
    {"nvmlDeviceGetCurrentClocksEventReasons", offsetof(Nvml, throttling)},
    {"nvmlDeviceGetCurrentClocksThrottleReasons", offsetof(Nvml, throttling)},
    {"nvmlDeviceGetComputeRunningProcesses_v3", offsetof(Nvml, processes)},
    {"nvmlDeviceGetComputeRunningProcesses_v2", offsetof(Nvml, processes)},
    {"nvmlDeviceGetGraphicsRunningProcesses_v2", offsetof(Nvml, displays)},
};

/* Whether the driver has the function, and the call succeeded. */
#define ASK(nvml, function, ...) ((nvml)->function && (nvml)->function(__VA_ARGS__) == 0)

static size_t entry_words(const Nvml *nvml)
{
    char driver[TEXT_SIZE];
    bool is_long = ASK(nvml, driver, driver, sizeof driver) &&
                   g_regex_match_simple(LONG_ENTRY_DRIVERS, driver, 0, 0);
    return is_long ? LONG_ENTRY_WORDS : ENTRY_WORDS;
}

Nvml *nvml_open(GError **error)
{
    g_autofree Nvml *nvml = g_new0(Nvml, 1);
    void *library = dlopen("libnvidia-ml.so.1", RTLD_NOW);
    for (size_t i = 0; library && i < G_N_ELEMENTS(functions); i++) {
        void **slot = G_STRUCT_MEMBER_P(nvml, functions[i].offset);
        *slot = *slot ? *slot : dlsym(library, functions[i].symbol);
    }
    if (!nvml->init || !nvml->shutdown || !nvml->explain) {
        fail(error, "no GPU: there is no NVIDIA driver here (libnvidia-ml.so.1); use a GPU runner, "
                    "and start a container with `--gpus all`");
        return NULL;
    }
    int result = nvml->init();
    if (result == 0 && nvml_device_at(nvml, 0)) {
        nvml->entry_words = entry_words(nvml);
        return g_steal_pointer(&nvml);
    }
    fail(error, "no GPU: the NVIDIA driver %s%s; see what `nvidia-smi` says",
         result ? "does not start: " : "lists none", result ? nvml->explain(result) : "");
    if (result == 0)
        nvml->shutdown();
    return NULL;
}

void nvml_close(Nvml *nvml)
{
    nvml->shutdown();
    g_free(nvml);
}

NvmlDevice *nvml_device_at(const Nvml *nvml, guint index)
{
    NvmlDevice *device;
    return ASK(nvml, by_index, index, &device) ? device : NULL;
}

NvmlDevice *nvml_device_of(const Nvml *nvml, const char *uuid)
{
    NvmlDevice *device;
    return ASK(nvml, by_uuid, uuid, &device) ? device : NULL;
}

static void replace(char **field, const char *text)
{
    g_free(*field);
    *field = g_strdup(text);
}

void nvml_describe(const Nvml *nvml, NvmlDevice *device, Gpu *gpu)
{
    char text[TEXT_SIZE];
    unsigned value, pending;
    int version, minor;
    Memory memory;
    if (ASK(nvml, name, device, text, sizeof text))
        replace(&gpu->model, text);
    if (!gpu->uuid && ASK(nvml, uuid, device, text, sizeof text))
        replace(&gpu->uuid, text);
    if (ASK(nvml, driver, text, sizeof text))
        replace(&gpu->driver, text);
    if (ASK(nvml, cuda, &version)) {
        g_snprintf(text, sizeof text, "%d.%d", version / 1000, version % 1000 / 10);
        replace(&gpu->cuda, text);
    }
    if (ASK(nvml, capability, device, &version, &minor))
        gpu->architecture = version * 10 + minor;
    if (ASK(nvml, memory, device, &memory))
        gpu->memory = (gint64)memory.total;
    if (ASK(nvml, power_limit, device, &value))
        gpu->power_limit = value / 1000.0;
    if (ASK(nvml, ecc, device, &value, &pending))
        replace(&gpu->ecc, value ? "on" : "off");
    if (gpu->uuid && g_str_has_prefix(gpu->uuid, "MIG-"))
        replace(&gpu->mig, "on");
    else if (ASK(nvml, mig, device, &value, &pending))
        replace(&gpu->mig, value ? "on" : "off");
}

void nvml_sample(const Nvml *nvml, NvmlDevice *device, GpuSample *sample)
{
    unsigned value, count = NVML_PROCESS_LIMIT;
    unsigned long long reasons;
    _Alignas(guint64) guint32 entries[NVML_PROCESS_LIMIT * LONG_ENTRY_WORDS];
    sample->clock = ASK(nvml, clock, device, CLOCK_OF_SMS, &value) ? (double)value : NAN;
    sample->temperature =
        ASK(nvml, temperature, device, SENSOR_ON_DIE, &value) ? (double)value : NAN;
    sample->throttling = ASK(nvml, throttling, device, &reasons) ? reasons : 0;
    sample->process_count = ASK(nvml, processes, device, &count, entries) ? count : 0;
    for (guint i = 0; i < sample->process_count; i++)
        sample->processes[i] = entries[i * nvml->entry_words];
}

bool nvml_memory_held(const Nvml *nvml, NvmlDevice *device)
{
    Memory2 memory = {MEMORY2_VERSION};
    unsigned room = 0; /* so that the list of a desktop's programs fits only if it is empty */
    return ASK(nvml, memory2, device, &memory) && memory.used > UNUSED_BYTES &&
           ASK(nvml, displays, device, &room, NULL);
}

double nvml_free_memory(const Nvml *nvml, NvmlDevice *device)
{
    Memory memory;
    return ASK(nvml, memory, device, &memory) ? (double)memory.free : NAN;
}
