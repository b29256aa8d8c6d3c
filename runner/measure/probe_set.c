#include "runner/measure/probe_set.h"

#include "runner/gpu/trace.h"
#include "util/list.h"

#include <math.h>
#include <stdlib.h>

/* What `before` has a service log or write is no part of the run. */
static const Probe *const all_probes[] = {
    &probe_file_times, &probe_log_rules, &probe_used_files, &probe_crashes, &probe_python_imports,
    &probe_gpu,        &probe_own_files, &probe_frameworks, &probe_before,  &probe_service,
    &probe_format,     &probe_phases,    &probe_output,     &probe_cases,   &probe_timing_calls,
    &probe_conduct,    &probe_bytecode,
};

typedef struct {
    const Probe *probe;
    void *state;
} OpenProbe;

struct ProbeSet {
    const BenchmarkRow *row;
    OpenProbe open[G_N_ELEMENTS(all_probes)];
    size_t count;
};

static bool wanted(const Probe *probe, const BenchmarkRow *row)
{
    return (probe->rehearses || !row->rehearsal) && (!probe->wanted || probe->wanted(row));
}

ProbeSet *probe_set_open(const BenchmarkRow *row, GError **error)
{
    g_autoptr(ProbeSet) probes = g_new0(ProbeSet, 1);
    probes->row = row;
    for (size_t i = 0; i < G_N_ELEMENTS(all_probes); i++) {
        if (!wanted(all_probes[i], row))
            continue;
        OpenProbe *open = &probes->open[probes->count++];
        *open = (OpenProbe){all_probes[i], g_malloc0(all_probes[i]->state_size)};
        if (open->probe->open && !open->probe->open(open->state, row, error))
            return NULL;
    }
    return g_steal_pointer(&probes);
}

void probe_set_close(ProbeSet *probes)
{
    for (OpenProbe *open = probes->open; open < probes->open + probes->count; open++) {
        if (open->probe->close)
            open->probe->close(open->state, probes->row);
        g_free(open->state);
    }
    g_free(probes);
}

const BenchmarkRow *probe_set_row(const ProbeSet *probes)
{
    return probes->row;
}

static bool is_a_server(const Execution *execution)
{
    return execution->port && !execution->server;
}

static bool goes_around(const Probe *probe, const Execution *execution)
{
    return !execution->port || probe->span == SPAN_BOTH ||
           (probe->span == SPAN_SERVER) == is_a_server(execution);
}

/* A GPU process also waits for its turns, which only its trace shows: probe_gpu takes off both. */
static double wall_time(const Execution *execution)
{
    const Outcome *outcome = &execution->outcome;
    gint64 held = 0;
    FOR_EACH_VALUE (const Interval, stop, execution->held)
        held += MAX(MIN(stop->end, outcome->ended) - stop->start, 0);
    return outcome->wall - (execution->row->benchmark->gpu ? 0 : (double)held / 1e9);
}

/* A harness may fit its work to a time budget, and then how long it took says nothing. */
static void read_usage(Execution *execution)
{
    const Benchmark *benchmark = execution->row->benchmark;
    const Outcome *outcome = &execution->outcome;
    Readings *readings = execution->readings;
    bool own_pace =
        benchmark_reports(benchmark) || benchmark->rules.iterations == ITERATIONS_ADAPTIVE;
    readings_add(readings, SOURCE_PROCESS, NULL, "wall", wall_time(execution), UNIT_SECONDS)->role =
        own_pace ? ROLE_SHOWN : ROLE_TOTAL;
    readings_add(readings, SOURCE_PROCESS, NULL, "cpu", outcome->cpu, UNIT_SECONDS)->role =
        ROLE_SHOWN;
    execution_add_memory(execution, "memory", outcome->memory);
}

/* A probe's complaint, with the command and, unless it brings its own, the end of the output. */
static bool fail_reading(const Execution *execution, const GError *complaint, GError **error)
{
    const char *command = execution->row->arms[execution->arm].command;
    g_autofree char *end = g_strconcat("ran, but ", complaint->message, NULL);
    g_autoptr(GString) nothing = g_string_new(NULL);
    Outcome silent = {.out = nothing, .err = nothing};
    g_autoptr(GError) full = NULL;
    outcome_fail(strchr(end, '\n') ? &silent : &execution->outcome, command, end, &full);
    return fail_with(error, error_is(complaint, ERROR_INVALID) ? ERROR_INVALID : ERROR_FAILED, "%s",
                     full->message);
}

static bool run_alone(Execution *execution, GError **error)
{
    const BenchmarkRow *row = execution->row;
    Process process = execution_process(execution);
    g_autofree char *activity =
        g_strdup_printf("running %s on %s", row->name, execution->dir->name);
    process.heartbeat = activity;
    return process_run(&process, &execution->outcome, error);
}

static bool fail_on(const Execution *execution, GError **error)
{
    return fail_within(error, "on %s: ", execution->dir->name);
}

bool probe_set_start(ProbeSet *probes, Execution *execution, GError **error)
{
    if (!side_dir_enter(execution->dir, error))
        return fail_on(execution, error);
    for (; execution->started < probes->count; execution->started++) {
        const OpenProbe *open = &probes->open[execution->started];
        if (open->probe->start && goes_around(open->probe, execution) &&
            !open->probe->start(open->state, execution, error))
            return fail_on(execution, error);
    }
    return true;
}

/* If the side dir cannot be entered, reading fails and says so. */
void probe_set_stop(ProbeSet *probes, Execution *execution)
{
    while (execution->started) {
        const OpenProbe *open = &probes->open[--execution->started];
        side_dir_enter(execution->dir, NULL);
        if (open->probe->stop && goes_around(open->probe, execution))
            open->probe->stop(open->state, execution);
    }
}

static void note_load(const BenchmarkRow *row)
{
    double load = NAN;
    getloadavg(&load, 1);
    for (guint arm = 1; arm < row->arm_count; arm++) {
        Hardware *hardware = &row->arms[arm].comparison->hardware;
        hardware->highest_load = fmax(hardware->highest_load, load);
    }
}

bool probe_set_read(ProbeSet *probes, Execution *execution, GError **error)
{
    if (!side_dir_enter(execution->dir, error))
        return fail_on(execution, error);
    note_load(probes->row);
    if (!is_a_server(execution))
        read_usage(execution);
    for (const OpenProbe *open = probes->open; open < probes->open + probes->count; open++) {
        g_autoptr(GError) complaint = NULL;
        if (open->probe->read && goes_around(open->probe, execution) &&
            !open->probe->read(open->state, execution, &complaint))
            return fail_reading(execution, complaint, error) || fail_on(execution, error);
    }
    return true;
}

bool probe_set_execute(ProbeSet *probes, Execution *execution, GError **error)
{
    bool ran = probe_set_start(probes, execution, error) &&
               (run_alone(execution, error) || fail_on(execution, error));
    probe_set_stop(probes, execution);
    return ran && probe_set_read(probes, execution, error);
}
