#include "runner/session.h"

#include "runner/environment.h"
#include "runner/shell.h"
#include "util/list.h"

/* The service inherits the variables of those before it, and its warm-up is over before those
 * after it start to watch files. */
static const Probe *const probes[] = {
    &probe_log_rules, &probe_installed_copy, &probe_python_imports, &probe_gpu,
    &probe_service,   &probe_format,         &probe_phases,         &probe_output,
};

typedef struct {
    const Probe *probe;
    void *state;
} OpenProbe;

struct Session {
    const Study *study;
    OpenProbe open[G_N_ELEMENTS(probes)];
    size_t count;
};

static bool wanted(const Probe *probe, const Study *study)
{
    if (probe == &probe_output && study->unchecked)
        return false;
    if (study->arm_count == 1) /* a rehearsal */
        return probe == &probe_service && probe->wanted(study);
    return !probe->wanted || probe->wanted(study);
}

Session *session_open(const Study *study, GError **error)
{
    g_autoptr(Session) session = g_new0(Session, 1);
    session->study = study;
    for (size_t i = 0; i < G_N_ELEMENTS(probes); i++) {
        if (!wanted(probes[i], study))
            continue;
        OpenProbe *open = &session->open[session->count++];
        *open = (OpenProbe){probes[i], g_malloc0(probes[i]->state_size)};
        if (open->probe->open && !open->probe->open(open->state, study, error))
            return NULL;
    }
    return g_steal_pointer(&session);
}

void session_close(Session *session)
{
    for (OpenProbe *open = session->open; open < session->open + session->count; open++) {
        if (open->probe->close)
            open->probe->close(open->state, session->study);
        g_free(open->state);
    }
    g_free(session);
}

Facts *study_variables(const Study *study, guint arm)
{
    g_auto(GStrv) env = site_environment(study->arms[arm].site);
    Facts *variables = facts_new();
    facts_merge(variables, study->values);
    const Facts *layers[] = {study->benchmark->env, study->arms[arm].env};
    for (size_t i = 0; i < G_N_ELEMENTS(layers); i++) {
        environment_set(&env, variables);
        g_autoptr(Facts) expanded = environment_expand(env, layers[i]);
        facts_merge(variables, expanded);
    }
    facts_merge(variables, study->values); /* a row has the values that its name says */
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
    const Study *study = execution->study;
    const char *command = study->arms[execution->arm].command;
    g_auto(GStrv) arguments = study->wrapper ? wrapped_arguments(study->wrapper, command) : NULL;
    g_autofree char *activity =
        g_strdup_printf("running %s on %s", study->name, execution->site->name);
    Process process = {.command = command,
                       .argv = (const char *const *)arguments,
                       .directory = execution->site->tree,
                       .env = execution->env,
                       .timeout = study->benchmark->timeout,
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
    const Benchmark *benchmark = execution->study->benchmark;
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
    const char *command = execution->study->arms[execution->arm].command;
    g_autofree char *end = g_strconcat("ran, but ", complaint->message, NULL);
    g_autoptr(GString) nothing = g_string_new(NULL);
    Outcome silent = {.out = nothing, .err = nothing};
    g_autoptr(GError) full = NULL;
    outcome_fail(strchr(end, '\n') ? &silent : &execution->outcome, command, end, &full);
    return fail_with(error, error_is(complaint, ERROR_INVALID) ? ERROR_INVALID : ERROR_FAILED, "%s",
                     full->message);
}

static bool execute(Session *session, Execution *execution, GError **error)
{
    const OpenProbe *end = session->open + session->count;
    if (!site_enter(execution->site, error) || !run_within(session->open, end, execution, error))
        return false;
    read_usage(execution);
    for (const OpenProbe *open = session->open; open < end; open++) {
        g_autoptr(GError) complaint = NULL;
        if (open->probe->read && !open->probe->read(open->state, execution, &complaint))
            return fail_reading(execution, complaint, error);
    }
    return true;
}

Readings *session_run(Session *session, guint arm, bool warm_up, char **disturbance, GError **error)
{
    Site *site = session->study->arms[arm].site;
    g_autofree char *scratch = workspace_scratch(site->workspace, "execution", error);
    g_autoptr(Facts) variables = study_variables(session->study, arm);
    g_auto(Execution) execution = {.study = session->study,
                                   .arm = arm,
                                   .site = site,
                                   .warm_up = warm_up,
                                   .scratch = scratch,
                                   .env = site_environment(site),
                                   .readings = record_list_new()};
    environment_set(&execution.env, variables);
    if (!scratch || !execute(session, &execution, error)) {
        g_prefix_error(error, "on %s: ", site->name);
        return NULL;
    }
    if (disturbance && !*disturbance)
        *disturbance = g_steal_pointer(&execution.disturbance);
    return g_steal_pointer(&execution.readings);
}
