#include "runner/measure/probe_set.h"

#include "runner/process/environment.h"
#include "runner/process/shell.h"
#include "util/list.h"

/* The service inherits the variables of those before it, and its warm-up is over before those
 * after it start to watch files. */
static const Probe *const all_probes[] = {
    &probe_file_times, &probe_log_rules, &probe_installed_copy, &probe_python_imports, &probe_gpu,
    &probe_service,    &probe_format,    &probe_phases,         &probe_output,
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

Facts *row_variables(const BenchmarkRow *row, guint arm)
{
    g_auto(GStrv) env = side_dir_environment(row->arms[arm].dir);
    Facts *variables = facts_new();
    facts_merge(variables, row->values);
    const Facts *layers[] = {row->benchmark->env, row->arms[arm].env};
    for (size_t i = 0; i < G_N_ELEMENTS(layers); i++) {
        environment_set(&env, variables);
        g_autoptr(Facts) expanded = environment_expand(env, layers[i]);
        facts_merge(variables, expanded);
    }
    facts_merge(variables, row->values); /* a row has the values that its name says */
    return variables;
}

static void execution_clear(Execution *execution)
{
    g_strfreev(execution->env);
    outcome_clear(&execution->outcome);
    if (execution->service_log)
        g_string_free(execution->service_log, TRUE);
    g_clear_pointer(&execution->readings, g_ptr_array_unref);
    g_free(execution->disturbance);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Execution, execution_clear)

static GStrv wrapped_arguments(const char *const *wrapper, const char *command)
{
    GStrv arguments = g_strdupv((GStrv)wrapper);
    g_auto(GStrv) shell = shell_wrap(command);
    FOR_EACH_TEXT (word, shell)
        strv_add(&arguments, word);
    return arguments;
}

static bool run_command(Execution *execution, GError **error)
{
    const BenchmarkRow *row = execution->row;
    const char *command = row->arms[execution->arm].command;
    g_auto(GStrv) arguments = row->wrapper ? wrapped_arguments(row->wrapper, command) : NULL;
    g_autofree char *activity =
        g_strdup_printf("running %s on %s", row->name, execution->dir->name);
    Process process = {.command = command,
                       .argv = (const char *const *)arguments,
                       .directory = execution->dir->tree,
                       .env = execution->env,
                       .timeout = row->benchmark->timeout,
                       .heartbeat = activity};
    return process_run(&process, &execution->outcome, error);
}

/* Runs the command inside the probes from `open` on. */
static bool run_within(const OpenProbe *open, const OpenProbe *end, Execution *execution,
                       GError **error)
{
    if (open == end)
        return run_command(execution, error);
    if (open->probe->start && !open->probe->start(open->state, execution, error))
        return false;
    bool succeeded = run_within(open + 1, end, execution, error);
    if (open->probe->stop)
        open->probe->stop(open->state, execution);
    return succeeded;
}

/* A harness may fit its work to a time budget, and then how long it took says nothing. */
static void read_usage(Execution *execution)
{
    const Benchmark *benchmark = execution->row->benchmark;
    const Outcome *outcome = &execution->outcome;
    Readings *readings = execution->readings;
    bool own_pace = benchmark->format || benchmark->rules.iterations == ITERATIONS_ADAPTIVE;
    readings_add(readings, SOURCE_PROCESS, NULL, "wall", outcome->wall, UNIT_SECONDS)->role =
        own_pace ? ROLE_SHOWN : ROLE_GATED;
    readings_add(readings, SOURCE_PROCESS, NULL, "cpu", outcome->cpu, UNIT_SECONDS)->role =
        ROLE_SHOWN;
    readings_add(readings, SOURCE_PROCESS, NULL, "memory", outcome->memory, UNIT_BYTES)->role =
        ROLE_SHOWN;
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

static bool execute(ProbeSet *probes, Execution *execution, GError **error)
{
    const OpenProbe *end = probes->open + probes->count;
    if (!side_dir_enter(execution->dir, error) || !run_within(probes->open, end, execution, error))
        return false;
    read_usage(execution);
    for (const OpenProbe *open = probes->open; open < end; open++) {
        g_autoptr(GError) complaint = NULL;
        if (open->probe->read && !open->probe->read(open->state, execution, &complaint))
            return fail_reading(execution, complaint, error);
    }
    return true;
}

Readings *probe_set_run(ProbeSet *probes, guint arm, bool warm_up, char **disturbance,
                        GError **error)
{
    SideDir *dir = probes->row->arms[arm].dir;
    g_autofree char *scratch = workspace_scratch(dir->workspace, "execution", error);
    g_autoptr(Facts) variables = row_variables(probes->row, arm);
    g_auto(Execution) execution = {.row = probes->row,
                                   .arm = arm,
                                   .dir = dir,
                                   .warm_up = warm_up,
                                   .scratch = scratch,
                                   .env = side_dir_environment(dir),
                                   .readings = record_list_new()};
    environment_set(&execution.env, variables);
    if (!scratch || !execute(probes, &execution, error)) {
        g_prefix_error(error, "on %s: ", dir->name);
        return NULL;
    }
    if (disturbance && !*disturbance)
        *disturbance = g_steal_pointer(&execution.disturbance);
    return g_steal_pointer(&execution.readings);
}
