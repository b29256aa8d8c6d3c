/* What a server does while its client runs: the CPU time that it takes, and what it logs. */
#include "runner/probes/logs.h"
#include "runner/process/family.h"

typedef struct {
    Census *census;
    double cpu;
    LogWatch *log;
    guint warm_ups;
    bool talks; /* it logged something in one of those */
} State;

static bool wanted(const BenchmarkRow *row)
{
    return row->benchmark->service.start;
}

static bool open_row(void *data, const BenchmarkRow *row G_GNUC_UNUSED,
                     GError **error G_GNUC_UNUSED)
{
    return (((State *)data)->census = census_new());
}

static bool is_log_read(const Benchmark *benchmark)
{
    return benchmark->phases->len || benchmark_reads(benchmark, READS_PATTERN);
}

/* Waiting for the log would be most of a short run. */
static void await_quiet(const State *state, const Execution *execution)
{
    if (execution->warm_up || !state->warm_ups || state->talks)
        logs_await_quiet(execution);
}

static bool start(void *data, Execution *execution, GError **error G_GNUC_UNUSED)
{
    State *state = data;
    g_clear_pointer(&state->log, log_watch_free);
    if (is_log_read(execution->row->benchmark)) {
        if (!execution->follows || execution->row->benchmark->before)
            logs_await_quiet(execution);
        state->log = log_watch_new(execution->scratch, SERVICE_LOG);
    }
    state->cpu = -family_cpu(state->census, execution->server);
    return true;
}

static void stop(void *data, Execution *execution)
{
    State *state = data;
    state->cpu += family_cpu(state->census, execution->server);
    if (state->log && !execution->row->benchmark->phases->len) /* else probe_phases has waited */
        await_quiet(state, execution);
}

static bool read_service(void *data, Execution *execution, GError **error)
{
    State *state = data;
    readings_add(execution->readings, SOURCE_PROCESS, NULL, "service_cpu", MAX(state->cpu, 0),
                 UNIT_SECONDS)
        ->role = ROLE_SHOWN;
    if (!state->log)
        return true;
    execution->service_log = g_string_new(NULL);
    bool read = log_watch_read(state->log, execution->service_log, error);
    state->warm_ups += execution->warm_up;
    state->talks |= execution->service_log->len > 0;
    return read;
}

static void close_row(void *data, const BenchmarkRow *row G_GNUC_UNUSED)
{
    State *state = data;
    g_clear_pointer(&state->log, log_watch_free);
    census_free(state->census);
}

const Probe probe_service = {
    .wanted = wanted,
    .rehearses = true,
    .state_size = sizeof(State),
    .open = open_row,
    .start = start,
    .stop = stop,
    .read = read_service,
    .close = close_row,
};
