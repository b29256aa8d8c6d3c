/* Advice, not a gate: it exits with 0 whatever it finds, since a machine with no GPU is fit for
 * most benchmarks, and a noisy one only needs more pairs. */
#include "cli/command.h"
#include "gate/model/unit.h"
#include "report/figures.h"
#include "report/table.h"
#include "runner/gpu/injection.h"
#include "runner/gpu/nvml.h"
#include "runner/machine/describe.h"
#include "util/list.h"
#include "util/text.h"

/* A load average above this share of the CPUs means that a benchmark may have to wait for one. */
#define BUSY_SHARE 0.25

typedef struct {
    Table *table;
    cJSON *checks;
} Checkup;

/* `advice` is NULL when all is well. */
G_GNUC_PRINTF(4, 5)
static void note(Checkup *checkup, const char *topic, const char *advice, const char *format, ...)
{
    g_autofree char *found = FORMATTED(format);
    const char *status = advice ? "warning" : "ok";
    table_add(checkup->table, advice ? TINT_YELLOW : TINT_NONE,
              (const char *[]){status, topic, found});
    if (advice)
        table_add_remark(checkup->table, advice);

    cJSON *check = json_add_item(checkup->checks);
    cJSON_AddStringToObject(check, "check", topic);
    cJSON_AddStringToObject(check, "status", status);
    cJSON_AddStringToObject(check, "found", found);
    json_add_text(check, "advice", advice);
}

static const char *or_unknown(const char *text)
{
    return text ? text : "unknown";
}

static void check_host(Checkup *checkup)
{
    Hardware *machine = record_new(&hardware_type);
    machine_describe(machine);
    note(checkup, "CPU",
         machine->usable_cpus > 1 ? NULL : "a benchmark shares it with all else; allow two or more",
         "%s, %d of %d usable; virtualisation: %s", or_unknown(machine->cpu),
         (int)machine->usable_cpus, (int)machine->cores, or_unknown(machine->virtualisation));
    bool steady = !machine->governor || g_str_equal(machine->governor, "performance");
    note(checkup, "governor",
         steady ? NULL
                : "the clock follows the load; `cpupower frequency-set -g performance` stops that",
         "%s", machine->governor ? machine->governor : "none that this system controls");
    bool busy = machine->load > BUSY_SHARE * (double)machine->cores;
    note(checkup, "load",
         busy ? "other work adds noise, so verdicts take more pairs; stop it, or use a runner of "
                "its own"
              : NULL,
         "%.2f over the last minute", machine->load);
    record_free(machine);
}

static void check_throttling(Checkup *checkup, const GpuSample *sample)
{
    g_auto(GStrv) reasons = NULL;
    FOR_EACH_THROTTLE_REASON (bit) {
        if (sample->throttling >> bit & 1)
            strv_add(&reasons, throttle_reasons[bit]);
    }
    g_autofree char *list = strv_summary(reasons, THROTTLE_REASON_COUNT);
    note(checkup, "GPU clocks",
         sample->throttling & THROTTLE_TROUBLE ? "check the card's cooling and power supply" : NULL,
         "%.0f MHz at %.0f °C, %s%s", sample->clock, sample->temperature,
         reasons ? "held back by " : "not throttled", reasons ? list : "");
}

/* Whether nobody is using it. */
static bool check_gpu(Checkup *checkup, const Nvml *nvml, NvmlDevice *device)
{
    Gpu *gpu = record_new(&gpu_type);
    nvml_describe(nvml, device, gpu);
    g_autofree char *memory = figure_quantity((double)gpu->memory, UNIT_BYTES);
    note(checkup, "GPU", NULL, "%s, %s, %.0f W, ECC %s, MIG %s; driver %s, CUDA %s",
         or_unknown(gpu->model), memory, gpu->power_limit, or_unknown(gpu->ecc),
         or_unknown(gpu->mig), or_unknown(gpu->driver), or_unknown(gpu->cuda));
    record_free(gpu);

    GpuSample sample;
    nvml_sample(nvml, device, &sample);
    check_throttling(checkup, &sample);
    if (!sample.process_count && nvml_memory_held(nvml, device)) {
        note(checkup, "GPU users",
             "its work counts in a kernel's time; give this container a GPU of its own",
             "memory is held by a process that is not visible from here");
        return false;
    }
    note(checkup, "GPU users",
         sample.process_count
             ? "their work counts in a kernel's time; `nvidia-smi` names them, and "
               "CUDA_VISIBLE_DEVICES picks another GPU"
             : NULL,
         "%u other process%s", sample.process_count, sample.process_count == 1 ? "" : "es");
    return sample.process_count == 0;
}

/* Whether there are GPUs, and all are free. */
static bool check_gpus(Checkup *checkup)
{
    g_autoptr(GError) failure = NULL;
    g_autoptr(Nvml) nvml = nvml_open(&failure);
    if (!nvml)
        note(checkup, "GPU", failure->message, "none; only `gpu: true` needs one");
    bool all_free = nvml;
    NvmlDevice *device;
    for (guint i = 0; nvml && (device = nvml_device_at(nvml, i)); i++)
        all_free = check_gpu(checkup, nvml, device) && all_free;
    return all_free;
}

/* `try` is false if a GPU is in use, since running a kernel could spoil somebody's measurement. */
static void check_tracer(Checkup *checkup, bool try)
{
    g_autoptr(GError) failure = NULL;
    g_autofree char *tracer = injection_find_tracer(&failure);
    note(checkup, "tracer", tracer ? NULL : failure->message, "%s", tracer ? tracer : "unusable");
    if (!tracer)
        return;
    GpuLimits limits;
    if (try && injection_try(tracer, &limits, &failure)) {
        g_autofree char *bandwidth = figure_quantity(limits.bandwidth, "bytes/s");
        note(checkup, "tracing", NULL, "works; a copy on the %s moves %s", limits.model, bandwidth);
    } else if (try) {
        note(checkup, "tracing", failure->message, "fails");
        g_clear_error(&failure);
    }
    g_autofree char *cupti = injection_find_cupti(tracer, &failure);
    note(checkup, "CUPTI", cupti ? NULL : failure->message, "%s", cupti ? cupti : "not found");
}

bool command_doctor(Call *call, GError **error)
{
    const char *json = NULL;
    if (!command_parse(call, (GOptionEntry[]){OPTION_JSON(&json), {0}}, error))
        return false;
    g_autoptr(cJSON) document = cJSON_CreateObject();
    g_autoptr(Table) table = table_new("lll", stdout_wants_colour());
    Checkup checkup = {table, cJSON_AddArrayToObject(document, "checks")};
    check_host(&checkup);
    check_tracer(&checkup, check_gpus(&checkup));

    g_autoptr(GString) text = g_string_new(NULL);
    table_render(table, text);
    return command_print(text->str, document, json, error);
}
