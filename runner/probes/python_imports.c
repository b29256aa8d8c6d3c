/* Catches a benchmark that imports the project from an installed copy: both sides would time the
 * same code, and every change would pass. Only warm-ups are watched, so timed runs pay nothing. */
#include "runner/measure/probe.h"

#include "util/list.h"
#include "util/own.h"

#include <unistd.h>

#define LOG_LIMIT (64 * MEBIBYTE)

static bool wanted(const BenchmarkRow *row)
{
    return !strv_empty(row->arms[0].dir->modules);
}

/* A copy in the scratch folder, so that Python has nothing else to find or to write beside. */
static char *watcher_path(const Execution *execution)
{
    return g_build_filename(execution->scratch, "imports", "sitecustomize.py", NULL);
}

static bool start(G_GNUC_UNUSED void *state, Execution *execution, GError **error)
{
    if (!execution->warm_up)
        return true;
    g_autofree char *helper = process_helper_path("watch_imports.py");
    g_autofree char *watcher = watcher_path(execution);
    g_autoptr(GString) source = file_read(helper, MEBIBYTE, error);
    if (!source || !own_write(watcher, source->str, source->len, error))
        return false;

    const char *inherited = g_environ_getenv(execution->env, "PYTHONPATH");
    g_autofree char *folder = g_path_get_dirname(watcher);
    g_autofree char *search =
        g_strjoin(":", folder, inherited && *inherited ? inherited : NULL, NULL);
    g_autofree char *modules = g_strjoinv(" ", execution->dir->modules);
    execution_setenv(execution, "PYTHONPATH", search);
    execution_setenv(execution, "NOISEGATE_IMPORT_WATCHER", watcher);
    execution_setenv(execution, "NOISEGATE_IMPORT_MODULES", modules);
    return true;
}

/* Each line of the log is "module path". */
static bool read_log(G_GNUC_UNUSED void *state, Execution *execution, GError **error)
{
    g_autofree char *watcher = watcher_path(execution);
    g_autofree char *path = g_strconcat(watcher, ".log", NULL);
    if (!execution->warm_up || access(path, F_OK) != 0)
        return true;
    g_autoptr(GString) log = file_read(path, LOG_LIMIT, error);
    if (!log)
        return false;
    g_autofree char *inside = g_strconcat(execution->dir->folder, "/", NULL);
    g_auto(GStrv) lines = g_strsplit(log->str, "\n", -1);
    FOR_EACH_TEXT (line, lines) {
        const char *space = strchr(line, ' ');
        if (space && !g_str_has_prefix(space + 1, inside))
            return fail_with(error, ERROR_INVALID,
                             "the project's module %.*s was imported from %s, not from %s\n"
                             "Start the benchmark with plain `python3`, and keep that copy out of "
                             "PYTHONPATH and sys.path.",
                             (int)(space - line), line, space + 1, execution->dir->tree);
    }
    return true;
}

const Probe probe_python_imports = {.wanted = wanted, .start = start, .read = read_log};
