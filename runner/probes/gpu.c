/* `gpu: true`: has the tracer loaded into each process, and watches the GPUs meanwhile.
 *
 * Neither side causes another process to be on the GPU, so that pair is retaken. The side that
 * draws more power may cause throttling, so those pairs are kept, and the report says if one side
 * was throttled more often. */
#include "gate/kernels/match.h"
#include "helpers/tracer/protocol.h"
#include "runner/gpu/case_timings.h"
#include "runner/gpu/injection.h"
#include "runner/gpu/modules.h"
#include "runner/gpu/monitor.h"
#include "runner/gpu/timings.h"
#include "runner/measure/probe.h"
#include "util/list.h"
#include "util/own.h"

#include <math.h>

/* Throttling is reported when the sides' shares of throttled runs are this far apart. */
#define ONE_SIDED 0.5

/* With less, the timing calls are hardly what the program is about. */
#define LEAST_SHARE_IN_CASES 0.1

typedef struct {
    GHashTable *code; /* from its latest warm-up; may be NULL */
    guint workers;    /* in that */
    guint runs, throttled[THROTTLE_REASON_COUNT];
} ArmState;

typedef struct {
    Nvml *nvml;
    Monitor *monitor;
    char *tracer;
    ArmState *arms;
} State;

static bool wanted(const BenchmarkRow *row)
{
    return row->benchmark->gpu;
}

static bool open_gpu(void *data, const BenchmarkRow *row, GError **error)
{
    State *state = data;
    if (!(state->nvml = nvml_open(error)) || !(state->tracer = injection_find_tracer(error)))
        return fail_within(error, "cannot time kernels: ");
    state->monitor = monitor_new(state->nvml);
    state->arms = g_new0(ArmState, row->arm_count);
    return true;
}

static char *trace_folder(const Execution *execution)
{
    return g_build_filename(execution->scratch, "gpu", NULL);
}

static char *modules_folder(const Execution *execution)
{
    return g_build_filename(execution->scratch, "modules", NULL);
}

static bool start(void *data, Execution *execution, GError **error)
{
    State *state = data;
    const Benchmark *benchmark = execution->row->benchmark;
    g_autofree char *folder = trace_folder(execution), *modules = modules_folder(execution);
    if (!own_folder(folder, error) || (execution->warm_up && !own_folder(modules, error)))
        return false;
    g_autoptr(Facts) variables = injection_variables(state->tracer, folder);
    g_autofree char *patterns = injection_range_patterns(benchmark->range);
    if (*patterns)
        facts_set(variables, TRACER_RANGES_VARIABLE, patterns);
    if (benchmark->cold_cache)
        facts_set(variables, TRACER_COLD_VARIABLE, "1");
    if (execution->warm_up)
        facts_set(variables, TRACER_MODULES_VARIABLE, modules);
    if (execution->alive > 1 && !execution->port) {
        /* The folder's path does not tell the arm. */
        facts_set(variables, TRACER_LOCK_VARIABLE, execution->dir->folder);
        if (!injection_add_for_copy(variables, state->arms[execution->arm].workers, error))
            return false;
    }
    FOR_EACH (const Fact, variable, variables)
        execution_setenv(execution, variable->name, variable->value);
    execution->asks = true;
    monitor_start(state->monitor, execution->warm_up && execution->alive == 1);
    return true;
}

static void stop(void *data, Execution *execution)
{
    (void)execution;
    monitor_stop(((State *)data)->monitor);
}

static void leave_out_pauses(const Execution *execution, const Trace *trace)
{
    Interval life = {execution->outcome.started, execution->outcome.ended};
    FOR_EACH (Reading, reading, execution->readings) {
        if (reading->source == SOURCE_PROCESS && g_str_equal(reading->measure, "wall"))
            reading->value -= timings_paused(trace, life);
    }
}

/* How long a process with cases takes depends on which of them are still open. Once some are
 * closed, so does its memory, and it may have none left. */
static void read_times(Execution *execution, const Trace *trace, const TraceRequest *request)
{
    Readings *readings = execution->readings;
    execution->notes = g_strdupv(trace->notes);
    bool narrowed = execution->open_cases && !execution->warm_up;
    execution->has_cases = trace->cases->len || narrowed;
    if (!execution->has_cases) {
        timings_read(trace, request, readings);
        leave_out_pauses(execution, trace);
        return;
    }
    for (guint i = readings->len; i-- > 0;) {
        if (narrowed || g_str_equal(((Reading *)readings->pdata[i])->unit, UNIT_SECONDS))
            g_ptr_array_remove_index(readings, i);
    }
    case_timings_read(trace, request, readings);
    if (execution->warm_up && trace->in_calls < LEAST_SHARE_IN_CASES * trace->computing)
        row_report(execution->row, execution->arm, SEVERITY_WARNING,
                   "only its timing calls are gated, and nearly all of its GPU time is outside "
                   "them; to gate the whole program, set `iterations: fixed` or a `range`");
}

static double device_total(const Execution *execution, const char *measure)
{
    FOR_EACH (const Reading, reading, execution->readings) {
        if (reading->source == SOURCE_DEVICE && g_str_equal(reading->measure, measure))
            return reading->value;
    }
    return 0;
}

/* A process keeps its turn through a sleep that is measured, even one that the loop leaves out. */
static GpuLoad load_of(const State *state, const Trace *trace, const Execution *execution)
{
    double asleep = device_total(execution, MEASURE_SPAN) - execution->outcome.cpu;
    return (GpuLoad){trace->workers, monitor_memory_taken(state->monitor, trace->memory),
                     .seconds = fmax(device_total(execution, MEASURE_LOOP), asleep),
                     trace->occupied};
}

static guint64 throttling_of(const State *state, const Execution *execution)
{
    guint64 reasons = 0;
    gint64 from = execution->outcome.started;
    FOR_EACH_VALUE (const Interval, held, execution->held) {
        reasons |= monitor_throttling(state->monitor, (Interval){from, held->start});
        from = held->end;
    }
    return reasons | monitor_throttling(state->monitor, (Interval){from, execution->outcome.ended});
}

static bool read_gpu(void *data, Execution *execution, GError **error)
{
    State *state = data;
    ArmState *arm = &state->arms[execution->arm];
    const Benchmark *benchmark = execution->row->benchmark;
    if (execution->warm_up) {
        g_autofree char *modules = modules_folder(execution);
        g_clear_pointer(&arm->code, g_hash_table_unref);
        arm->code = modules_read(modules);
        own_remove(modules, NULL);
    }
    TraceRequest request = {.ranges = strv_empty(benchmark->range) ? NULL : benchmark->range,
                            .code = arm->code,
                            .held = execution->held};
    if (benchmark->service.start)
        request.window = (Interval){execution->outcome.started, execution->outcome.ended};
    g_autofree char *folder = trace_folder(execution);
    g_autoptr(Trace) trace = trace_read(folder, &request, error);
    if (!trace)
        return false;
    execution_add_memory(execution, "gpu_memory", trace->memory);
    read_times(execution, trace, &request);

    if (!execution->disturbance &&
        monitor_saw_stranger(state->monitor, trace->processes * execution->alive))
        execution->disturbance = g_strdup("another process was using the GPU");
    FOR_EACH (const Fact, device, trace->devices)
        monitor_add(state->monitor, device->name, device->value);
    if (execution->warm_up) {
        execution->load = load_of(state, trace, execution);
        arm->workers = trace->workers;
    } else {
        guint64 reasons = throttling_of(state, execution);
        arm->runs++;
        FOR_EACH_THROTTLE_REASON (bit)
            arm->throttled[bit] += reasons >> bit & 1;
    }
    return true;
}

static void report_throttling(const State *state, const BenchmarkRow *row, guint arm)
{
    const ArmState *base = &state->arms[0], *head = &state->arms[arm];
    if (!base->runs || !head->runs)
        return;
    FOR_EACH_THROTTLE_REASON (bit) {
        double gap =
            (double)head->throttled[bit] / head->runs - (double)base->throttled[bit] / base->runs;
        if (fabs(gap) >= ONE_SIDED)
            row_report(row, arm, SEVERITY_WARNING,
                       "GPU throttling (%s) follows one side: %u of %u runs on %s, and %u of %u "
                       "on %s. All were kept, since the code may be its cause",
                       throttle_reasons[bit], base->throttled[bit], base->runs,
                       row->arms[0].dir->name, head->throttled[bit], head->runs,
                       row->arms[arm].dir->name);
    }
}

static void close_gpu(void *data, const BenchmarkRow *row)
{
    State *state = data;
    for (guint arm = 1; state->arms && arm < row->arm_count; arm++) {
        monitor_record(state->monitor, row->arms[arm].comparison->hardware.gpus);
        report_throttling(state, row, arm);
    }
    for (guint arm = 0; state->arms && arm < row->arm_count; arm++)
        g_clear_pointer(&state->arms[arm].code, g_hash_table_unref);
    g_free(state->arms);
    g_free(state->tracer);
    g_clear_pointer(&state->monitor, monitor_free);
    g_clear_pointer(&state->nvml, nvml_close);
}

const Probe probe_gpu = {
    .wanted = wanted,
    .span = SPAN_SERVER,
    .state_size = sizeof(State),
    .open = open_gpu,
    .start = start,
    .stop = stop,
    .read = read_gpu,
    .close = close_gpu,
};
