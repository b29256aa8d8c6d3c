/* `gpu: true`: has the tracer loaded into each process, and watches the GPUs meanwhile.
 *
 * Neither side causes another process to be on the GPU, so that pair is retaken. The side that
 * draws more power may cause throttling, so those pairs are kept, and the report says if one side
 * was throttled more often. */
#include "gate/kernels/gating.h"
#include "helpers/tracer/protocol.h"
#include "runner/gpu/injection.h"
#include "runner/gpu/monitor.h"
#include "runner/gpu/timings.h"
#include "runner/measure/probe.h"
#include "util/list.h"
#include "util/own.h"

#include <math.h>

/* Throttling is reported when the sides' shares of throttled runs are this far apart. */
#define ONE_SIDED 0.5

typedef struct {
    GHashTable *frames; /* from the warm-up, since looking them up takes time */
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
    for (guint arm = 0; arm < row->arm_count; arm++)
        state->arms[arm].frames = g_hash_table_new(NULL, NULL);
    return true;
}

static char *trace_folder(const Execution *execution)
{
    return g_build_filename(execution->scratch, "gpu", NULL);
}

static bool start(void *data, Execution *execution, GError **error)
{
    State *state = data;
    const Benchmark *benchmark = execution->row->benchmark;
    g_autofree char *folder = trace_folder(execution);
    if (!own_folder(folder, error))
        return false;
    g_autoptr(Facts) variables = injection_variables(state->tracer, folder);
    g_autofree char *patterns = injection_range_patterns(benchmark->range);
    if (*patterns)
        facts_set(variables, TRACER_RANGES_VARIABLE, patterns);
    if (benchmark->cold_cache)
        facts_set(variables, TRACER_COLD_VARIABLE, "1");
    if (execution->warm_up)
        facts_set(variables, TRACER_FRAMES_VARIABLE, "1");
    FOR_EACH (const Fact, variable, variables)
        execution_setenv(execution, variable->name, variable->value);
    execution->asks = true;
    monitor_start(state->monitor, execution->warm_up);
    return true;
}

static void stop(void *data, Execution *execution)
{
    (void)execution;
    monitor_stop(((State *)data)->monitor);
}

/* Turns cool the caches, so their times form a series of their own. Times that include start-up
 * also depend on the copies that started beside this one, and may be too noisy to decide. */
static void allow_for_turns(const Execution *execution, const Trace *trace, Reading *reading)
{
    bool wall = reading->source == SOURCE_PROCESS && g_str_equal(reading->measure, "wall");
    bool span = reading->source == SOURCE_DEVICE && g_str_equal(reading->measure, MEASURE_SPAN);
    if (wall)
        reading->value -=
            timings_paused(trace, (Interval){execution->outcome.started, execution->outcome.ended});
    if (execution->alive == 1 || !g_str_equal(reading->unit, UNIT_SECONDS))
        return;

    g_autofree char *timer = reading->timer;
    reading->timer = g_strjoin(" ", timer ? timer : "clock", "in turns", NULL);
    if ((wall || span) && reading->role == ROLE_GATED)
        reading->role = ROLE_WATCHED;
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
    return (GpuLoad){trace->workers, monitor_memory_taken(state->monitor),
                     fmax(device_total(execution, MEASURE_LOOP), asleep), trace->occupied};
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
    TraceRequest request = {.ranges = strv_empty(benchmark->range) ? NULL : benchmark->range,
                            .frames = arm->frames,
                            .held = execution->held};
    if (benchmark->service.start)
        request.window = (Interval){execution->outcome.started, execution->outcome.ended};
    g_autofree char *folder = trace_folder(execution);
    g_autoptr(Trace) trace = trace_read(folder, &request, error);
    if (!trace)
        return false;
    execution_add_memory(execution, "gpu_memory", trace->memory);
    timings_read(trace, &request, execution->readings);
    FOR_EACH (Reading, reading, execution->readings)
        allow_for_turns(execution, trace, reading);

    if (!execution->disturbance &&
        monitor_saw_stranger(state->monitor, trace->processes * execution->alive))
        execution->disturbance = g_strdup("another process was using the GPU");
    FOR_EACH (const Fact, device, trace->devices)
        monitor_add(state->monitor, device->name, device->value);
    if (execution->warm_up) {
        execution->load = load_of(state, trace, execution);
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
        g_hash_table_unref(state->arms[arm].frames);
    g_free(state->arms);
    g_free(state->tracer);
    g_clear_pointer(&state->monitor, monitor_free);
    g_clear_pointer(&state->nvml, nvml_close);
}

const Probe probe_gpu = {
    .wanted = wanted,
    .state_size = sizeof(State),
    .open = open_gpu,
    .start = start,
    .stop = stop,
    .read = read_gpu,
    .close = close_gpu,
};
