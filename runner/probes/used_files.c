/* Lists the files that a warm-up's processes ran, loaded or were given, for the probes after it.
 * Keeping that log would slow a timed run down.
 *
 * LD_DEBUG adds the libraries that are loaded after the start. LD_AUDIT would serve for the whole
 * log, but it makes programs with much thread-local storage fail to start. */
#include "helpers/exec_log/exec_log.h"
#include "runner/measure/probe.h"
#include "runner/process/exec_log.h"
#include "runner/workspace/keeper.h"
#include "util/list.h"
#include "util/own.h"

/* Rivals have nothing of each other's to use, and live together only on a GPU. */
static bool wanted(const BenchmarkRow *row)
{
    return row->arms[0].dir->authors || row->benchmark->gpu;
}

static char *log_folder(const Execution *execution)
{
    return g_build_filename(execution->scratch, "loaded", NULL);
}

static bool start(void *state G_GNUC_UNUSED, Execution *execution, GError **error)
{
    if (!execution->warm_up)
        return true;
    g_autofree char *folder = log_folder(execution);
    g_autoptr(Facts) variables = exec_log_variables(execution->env, folder);
    FOR_EACH (const Fact, variable, variables)
        execution_setenv(execution, variable->name, variable->value);
    g_autofree char *side = g_strconcat(execution->dir->folder, "/", NULL);
    execution_setenv(execution, EXEC_LOG_SIDE_VARIABLE, side);
    execution_setenv(execution, "LD_DEBUG", "files");
    return own_folder(folder, error);
}

static bool read_uses(void *state G_GNUC_UNUSED, Execution *execution, GError **error)
{
    if (!execution->warm_up)
        return true;
    g_autofree char *folder = log_folder(execution);
    Process process = execution_process(execution);
    execution->uses = exec_log_read(folder, &process, error);
    FOR_EACH (const Use, use, execution->uses)
        execution->conduct.unseen |= use->kind == USE_UNSEEN;
    keeper_note(execution->dir, execution->uses);
    return execution->uses;
}

const Probe probe_used_files = {
    .wanted = wanted, .span = SPAN_SERVER, .start = start, .read = read_uses};
