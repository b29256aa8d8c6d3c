#include "runner/measure/probe_set.h"

#include "runner/gpu/trace.h"
#include "runner/process/shell.h"
#include "util/list.h"

/* The service inherits the variables of those before it, and its warm-up is over before those
 * after it start to watch files. */
static const Probe *const all_probes[] = {
    &probe_file_times,     &probe_log_rules, &probe_own_files, &probe_crashes,
    &probe_python_imports, &probe_gpu,       &probe_jax,       &probe_service,
    &probe_format,         &probe_phases,    &probe_output,    &probe_cases,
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

static GStrv wrapped_arguments(const char *const *wrapper, const char *command)
{
    GStrv arguments = g_strdupv((GStrv)wrapper);
    g_auto(GStrv) shell = shell_wrap(command);
    FOR_EACH_TEXT (word, shell)
        strv_add(&arguments, word);
    return arguments;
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
        own_pace ? ROLE_SHOWN : ROLE_GATED;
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
    g_auto(GStrv) arguments =
        row->wrapper ? wrapped_arguments(row->wrapper, process.command) : NULL;
    g_autofree char *activity =
        g_strdup_printf("running %s on %s", row->name, execution->dir->name);
    process.argv = (const char *const *)arguments;
    process.heartbeat = activity;
    return process_run(&process, &execution->outcome, error);
}

static bool fail_on(const Execution *execution, GError **error)
{
    return fail_within(error, "on %s: ", execution->dir->name);
}

/* One call to `run`, for some executions. */
typedef struct {
    const ProbeSet *probes;
    GPtrArray *executions;
    const TurnRules *turns; /* NULL for one execution that runs alone */
} Batch;

/* Each step starts one probe for one execution, and stops it once all later steps are over. */
static bool run_from(const Batch *batch, size_t step, GError **error)
{
    size_t count = batch->probes->count;
    Execution *first = batch->executions->pdata[0];
    if (step == count * batch->executions->len)
        return batch->turns ? turns_run(batch->executions, batch->turns, error)
                            : (side_dir_enter(first->dir, error) && run_alone(first, error)) ||
                                  fail_on(first, error);

    Execution *execution = batch->executions->pdata[step / count];
    const OpenProbe *open = &batch->probes->open[step % count];
    if (!side_dir_enter(execution->dir, error) ||
        (open->probe->start && !open->probe->start(open->state, execution, error)))
        return fail_on(execution, error);
    bool succeeded = run_from(batch, step + 1, error);
    succeeded = side_dir_enter(execution->dir, succeeded ? error : NULL) && succeeded;
    if (open->probe->stop)
        open->probe->stop(open->state, execution);
    return succeeded;
}

static bool read_all(const ProbeSet *probes, Execution *execution, GError **error)
{
    read_usage(execution);
    for (const OpenProbe *open = probes->open; open < probes->open + probes->count; open++) {
        g_autoptr(GError) complaint = NULL;
        if (open->probe->read && !open->probe->read(open->state, execution, &complaint))
            return fail_reading(execution, complaint, error);
    }
    return true;
}

static bool run_batch(const Batch *batch, GError **error)
{
    if (!run_from(batch, 0, error))
        return false;
    FOR_EACH (Execution, execution, batch->executions) {
        if (!side_dir_enter(execution->dir, error) || !read_all(batch->probes, execution, error))
            return fail_on(execution, error);
    }
    return true;
}

bool probe_set_run_alone(ProbeSet *probes, Execution *execution, GError **error)
{
    g_autoptr(GPtrArray) one = g_ptr_array_new();
    g_ptr_array_add(one, execution);
    return run_batch(&(Batch){probes, one}, error);
}

Execution *probe_set_run(ProbeSet *probes, guint arm, bool warm_up, GError **error)
{
    g_autoptr(Execution) execution = execution_new(probes->row, arm, warm_up, 0, error);
    return execution && probe_set_run_alone(probes, execution, error) ? g_steal_pointer(&execution)
                                                                      : NULL;
}

bool probe_set_run_together(ProbeSet *probes, GPtrArray *executions, const TurnRules *turns,
                            GError **error)
{
    for (guint i = 0; i < executions->len; i++)
        ((Execution *)executions->pdata[i])->alive = executions->len;
    return run_batch(&(Batch){probes, executions, turns}, error);
}
