/* LD_DEBUG adds the libraries that are loaded after the start. LD_AUDIT would serve for the whole
 * log, but it makes programs with much thread-local storage fail to start. */
#include "runner/probes/used_files.h"

#include "helpers/exec_log/exec_log.h"
#include "util/list.h"
#include "util/own.h"

static char *log_folder(const Execution *execution)
{
    return g_build_filename(execution->scratch, "loaded", NULL);
}

bool used_files_watch(Execution *execution, GError **error)
{
    g_autofree char *folder = log_folder(execution);
    g_autoptr(Facts) variables = exec_log_variables(execution->env, folder);
    FOR_EACH (const Fact, variable, variables)
        execution_setenv(execution, variable->name, variable->value);
    g_autofree char *side = g_strconcat(execution->dir->folder, "/", NULL);
    execution_setenv(execution, EXEC_LOG_SIDE_VARIABLE, side);
    execution_setenv(execution, "LD_DEBUG", "files");
    return own_folder(folder, error);
}

GPtrArray *used_files_read(const Execution *execution, GError **error)
{
    g_autofree char *folder = log_folder(execution);
    Process process = execution_process(execution);
    return exec_log_read(folder, &process, error);
}
