#include "cli/command.h"

#include "cli/stored_metric.h"
#include "gate/kernels/match.h"
#include "report/headroom.h"
#include "runner/gpu/limits.h"
#include "runner/machine/bandwidth.h"
#include "runner/machine/describe.h"
#include "runner/machine/lock.h"
#include "util/list.h"
#include "util/log.h"

#include <math.h>

#define MOST_THREADS 1024

enum { TOTAL, PART, FLOOR, BYTES, OPERATIONS, BANDWIDTH, RATE, QUANTITY_COUNT };

/* A bare number is in the first unit. */
static const struct {
    const char *option, *example, *help;
    char *units[4];
} quantities[] = {
    [TOTAL] = {"total", "100ms", "The time of the whole", {"s"}},
    [PART] = {"part", "50ms", "The time of the part to optimise", {"s"}},
    [FLOOR] = {"floor", "25ms", "The least time that the part could take", {"s"}},
    [BYTES] = {"bytes", "2GB", "What the part has to read and write", {"bytes"}},
    [OPERATIONS] = {"operations", "4GFLOP", "What it has to compute", {"FLOP", "FLOP/s", "ops"}},
    [BANDWIDTH] = {"bandwidth", "3TB/s", "Use this, and do not measure it", {"bytes/s"}},
    [RATE] = {"rate", "60TFLOP/s", "Likewise, for operations", {"FLOP/s", "ops/s"}},
};

typedef struct {
    const char *texts[QUANTITY_COUNT];
    double values[QUANTITY_COUNT]; /* NaN if not given */
    const char *metric, *run, *db, *json;
    bool gpu;
    int threads;
} Options;

static bool read_quantity(Options *options, int which, GError **error)
{
    const char *text = options->texts[which];
    double *value = &options->values[which];
    *value = NAN;
    if (!text)
        return true;
    char *rest;
    double number = g_ascii_strtod(text, &rest);
    Unit unit = unit_parse(*rest ? rest : quantities[which].units[0]);
    *value = number * unit.scale;
    return (rest != text && isfinite(*value) && (*value > 0 || (which == FLOOR && *value == 0)) &&
            strv_has(quantities[which].units, unit.name)) ||
           fail(error, "--%s wants a positive amount such as %s, not `%s`",
                quantities[which].option, quantities[which].example, text);
}

static bool read_options(Options *options, Call *call, GError **error)
{
    GOptionEntry entries[QUANTITY_COUNT + 7] = {
        [QUANTITY_COUNT] =
            OPTION_TEXT("metric", &options->metric, "ID", "Take the part from a stored run"),
        OPTION_TEXT("run", &options->run, "ID|FILE", "That run; the default is the newest"),
        OPTION_FLAG("gpu", &options->gpu, "Measure the GPU's limits, as for a kernel"),
        OPTION("threads", G_OPTION_ARG_INT, &options->threads, "Measure on N CPUs, not all", "N"),
        OPTION_DB(&options->db),
        OPTION_JSON(&options->json),
    };
    for (int i = 0; i < QUANTITY_COUNT; i++)
        entries[i] = (GOptionEntry)OPTION_TEXT(quantities[i].option, &options->texts[i],
                                               quantities[i].example, quantities[i].help);
    if (!command_parse(call, entries, error))
        return false;
    for (int i = 0; i < QUANTITY_COUNT; i++) {
        if (!read_quantity(options, i, error))
            return false;
    }
    if (options->threads < 0 || options->threads > MOST_THREADS)
        return fail(error, "--threads wants a number from 1 to %d", MOST_THREADS);
    bool plain = options->texts[TOTAL] && options->texts[PART] && !options->run;
    return (options->metric ? !options->texts[PART] : plain) ||
           fail(error,
                "give either --total and --part, or --metric; see `noisegate headroom --help`");
}

static bool take_stored(Options *options, StoredMetric *stored, HeadroomReport *report,
                        GError **error)
{
    if (!stored_metric_find(stored, options->metric, options->run, options->db, error))
        return false;
    const Metric *metric = stored->metric;
    bool kernel = metric->source == SOURCE_KERNEL;
    const char *launches = kernel ? facts_get(metric->facts[SIDE_HEAD], FACT_LAUNCHES) : NULL;
    Workload *workload = &report->workload;
    report->metric = metric->id;
    options->gpu = options->gpu || stored_metric_on_gpu(stored);
    workload->part = metric->value[SIDE_HEAD];
    workload->share =
        workload->part * (launches ? g_ascii_strtod(launches, NULL) : 1) / options->values[TOTAL];
    if (!options->texts[TOTAL]) {
        workload->share = stored_metric_share(stored);
        report->whole = kernel || metric->source == SOURCE_RANGE ? "GPU time" : "wall time";
    }
    return workload->share > 0 ||
           fail(error, "the run does not say what %s is a part of; give --total", metric->id);
}

static guint usable_cpus(void)
{
    Hardware *hardware = record_new(&hardware_type);
    machine_describe(hardware);
    guint count = CLAMP(hardware->usable_cpus, 1, MOST_THREADS);
    record_free(hardware);
    return count;
}

/* Fills in the rates that are needed and were not given, and says where. */
static char *measure(const Options *options, HeadroomReport *report, GError **error)
{
    double *rates = report->rates;
    bool bandwidth = options->texts[BYTES] && !options->texts[BANDWIDTH];
    bool rate = options->texts[OPERATIONS] && !options->texts[RATE];
    if (!bandwidth && !rate)
        return g_strdup("");
    g_autoptr(MachineLock) lock = lock_acquire("noisegate headroom", error);
    GpuLimits gpu = {0};
    if (!lock || (options->gpu && !gpu_measure_limits(&gpu, error)))
        return NULL;
    guint threads = options->threads ? (guint)options->threads : usable_cpus();
    if (bandwidth)
        rates[LIMIT_BANDWIDTH] = options->gpu ? gpu.bandwidth : host_bandwidth(threads);
    if (rate)
        rates[LIMIT_COMPUTE] = options->gpu ? gpu.rate : host_rate(threads);
    return options->gpu ? g_strconcat("measured on ", gpu.model, NULL)
                        : g_strdup_printf("measured on %u of this machine's CPUs", threads);
}

static bool work_out(Options *options, GError **error)
{
    const double *values = options->values;
    g_auto(StoredMetric) stored = {0};
    HeadroomReport report = {
        .workload = {values[PART], values[PART] / values[TOTAL], {values[FLOOR]}},
        .whole = "the total",
        .amounts = {[LIMIT_BANDWIDTH] = values[BYTES], [LIMIT_COMPUTE] = values[OPERATIONS]},
        .rates = {[LIMIT_BANDWIDTH] = values[BANDWIDTH], [LIMIT_COMPUTE] = values[RATE]},
    };
    if (options->metric && !take_stored(options, &stored, &report, error))
        return false;
    if (report.workload.share > 1 + 1e-9)
        return fail(error, "the part takes longer than %s", report.whole);

    g_autofree char *origin = measure(options, &report, error);
    if (!origin)
        return false;
    report.origins[LIMIT_BANDWIDTH] = options->texts[BANDWIDTH] ? "given" : origin;
    report.origins[LIMIT_COMPUTE] = options->texts[RATE] ? "given" : origin;
    for (Limit limit = LIMIT_BANDWIDTH; limit < LIMIT_COUNT; limit++)
        report.workload.floors[limit] = report.amounts[limit] / report.rates[limit];
    if (stored.result && *origin) {
        g_autofree char *machine = hardware_class(&stored.comparison->hardware);
        log_line("run %s was on %s; the floors are this machine's", stored.result->id, machine);
    }
    g_autofree char *text = headroom_text(&report);
    g_autoptr(cJSON) json = headroom_json(&report);
    return command_print(text, json, options->json, error);
}

bool command_headroom(Call *call, GError **error)
{
    Options options = {0};
    return read_options(&options, call, error) && work_out(&options, error);
}
