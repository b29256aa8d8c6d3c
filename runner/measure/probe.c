#include "runner/measure/probe.h"

#include "runner/gpu/trace.h"
#include "runner/process/environment.h"
#include "runner/process/port.h"
#include "runner/workspace/side_dir.h"
#include "util/list.h"
#include "util/text.h"

Facts *row_variables(const BenchmarkRow *row, guint arm, guint port)
{
    g_auto(GStrv) env = side_dir_environment(row->arms[arm].dir);
    Facts *variables = facts_new();
    if (port && !g_environ_getenv(env, "port"))
        facts_printf(variables, "port", "%u", port);
    facts_merge(variables, row->values);
    const Facts *layers[] = {side_dir_benchmark_env(row->arms[arm].dir, row->benchmark),
                             row->arms[arm].env};
    for (size_t i = 0; i < G_N_ELEMENTS(layers); i++) {
        environment_set(&env, variables);
        g_autoptr(Facts) expanded = environment_expand(env, layers[i]);
        facts_merge(variables, expanded);
    }
    facts_merge(variables, row->values); /* a row has the values that its name says */
    return variables;
}

static Execution *execution_in(const BenchmarkRow *row, guint arm, bool warm_up,
                               const char *scratch, guint port)
{
    SideDir *dir = row->arms[arm].dir;
    Execution execution = {.row = row,
                           .arm = arm,
                           .dir = dir,
                           .warm_up = warm_up,
                           .scratch = g_strdup(scratch),
                           .port = port,
                           .command = g_strdup(row->arms[arm].command),
                           .env = side_dir_environment(dir),
                           .alive = 1,
                           .held = g_array_new(FALSE, FALSE, sizeof(Interval)),
                           .readings = record_list_new()};
    g_autoptr(Facts) variables = row_variables(row, arm, port);
    environment_set(&execution.env, variables);
    return g_memdup2(&execution, sizeof execution);
}

Execution *execution_new(const BenchmarkRow *row, guint arm, bool warm_up, guint slot,
                         GError **error)
{
    guint port = 0;
    if (row->benchmark->service.start && !(port = port_take(error)))
        return NULL;
    g_autofree char *name = g_strdup_printf("execution-%03u", slot);
    g_autofree char *scratch = workspace_scratch(row->arms[arm].dir->workspace, name, error);
    return scratch ? execution_in(row, arm, warm_up, scratch, port) : NULL;
}

Execution *execution_beside(const Execution *other, const BenchmarkRow *row)
{
    return execution_in(row, other->arm, other->warm_up, other->scratch, other->port);
}

Execution *execution_within(const Execution *whole)
{
    Execution *run = execution_beside(whole, whole->row);
    g_strfreev(run->env);
    run->env = g_strdupv(whole->env);
    run->open_cases = whole->open_cases;
    return run;
}

void execution_free(Execution *execution)
{
    g_free(execution->scratch);
    g_free(execution->command);
    g_strfreev(execution->env);
    g_array_unref(execution->held);
    g_clear_pointer(&execution->uses, g_ptr_array_unref);
    g_strfreev(execution->notes);
    g_datalist_clear(&execution->kept);
    outcome_clear(&execution->outcome);
    if (execution->service_log)
        g_string_free(execution->service_log, TRUE);
    g_ptr_array_unref(execution->readings);
    g_free(execution->disturbance);
    g_free(execution);
}

static bool streams_are_read(const Benchmark *benchmark)
{
    bool printed = !benchmark_results_file(benchmark);
    return (benchmark->format && printed) || benchmark_reads(benchmark, READS_PATTERN) ||
           benchmark->phases->len || !strv_empty(benchmark->require) ||
           !strv_empty(benchmark->forbid) || strv_has(benchmark->output, "stdout") ||
           strv_has(benchmark->output, "stderr");
}

Process execution_process(const Execution *execution)
{
    const Benchmark *benchmark = execution->row->benchmark;
    return (Process){.command = execution->command,
                     .directory = execution->dir->tree,
                     .env = execution->env,
                     .timeout = benchmark->timeout,
                     .whole_output = streams_are_read(benchmark)};
}

Process execution_step(const Execution *execution, const char *command, double timeout)
{
    return (Process){.command = command,
                     .directory = execution->dir->tree,
                     .env = execution->env,
                     .timeout = timeout,
                     .merge_streams = true};
}

/* Rivals are compared for their speed, which they may well buy with memory. */
void execution_add_memory(Execution *execution, const char *measure, double bytes)
{
    readings_add(execution->readings, SOURCE_PROCESS, NULL, measure, bytes, UNIT_BYTES)->role =
        execution->row->rivals ? ROLE_SHOWN : ROLE_PART;
}

void execution_setenv(Execution *execution, const char *name, const char *value)
{
    execution->env = g_environ_setenv(execution->env, name, value, TRUE);
    BenchmarkRun *record = execution->row->arms[execution->arm].record;
    if (record && !execution->warm_up)
        facts_set(record->env, name, value);
}

void execution_add_python_path(Execution *execution, const char *folder)
{
    const char *given = g_environ_getenv(execution->env, "PYTHONPATH");
    g_autofree char *search = g_strjoin(":", folder, given && *given ? given : NULL, NULL);
    execution_setenv(execution, "PYTHONPATH", search);
}

void row_report(const BenchmarkRow *row, guint arm, Severity severity, const char *format, ...)
{
    g_autofree char *text = FORMATTED(format);
    for (guint head = 1; head < row->arm_count; head++) {
        if (arm == 0 || arm == head)
            comparison_report(row->arms[head].comparison, severity, row->name, "%s", text);
    }
}
