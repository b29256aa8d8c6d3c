/* Catches a benchmark that imports the project from an installed copy: both sides would time the
 * same code, and every change would pass. Only warm-ups are watched, so timed runs pay nothing. */
#include "runner/measure/probe.h"
#include "runner/process/exec_log.h"
#include "util/list.h"
#include "util/own.h"

#include <unistd.h>

#define LOG_LIMIT (64 * MEBIBYTE)
#define INSTALLED_PACKAGE "/(?:site|dist)-packages/(\\w+/)(?:__pycache__/)?__init__\\."

static bool wanted(const BenchmarkRow *row)
{
    return !strv_empty(row->arms[0].dir->modules);
}

/* The watcher is copied to a folder of its own, so that putting that folder on PYTHONPATH adds no
 * other module, and its log can be written beside it. */
static char *watcher_path(const Execution *execution)
{
    return g_build_filename(execution->scratch, "imports", "sitecustomize.py", NULL);
}

static bool start(void *state G_GNUC_UNUSED, Execution *execution, GError **error)
{
    if (!execution->warm_up)
        return true;
    g_autofree char *helper = process_helper_path("watch_imports.py");
    g_autofree char *watcher = watcher_path(execution);
    g_autoptr(GString) source = file_read(helper, MEBIBYTE, error);
    if (!source || !own_write(watcher, source->str, source->len, error))
        return false;

    g_autofree char *folder = g_path_get_dirname(watcher);
    g_autofree char *modules = g_strjoinv(" ", execution->dir->modules);
    execution_add_python_path(execution, folder);
    execution_setenv(execution, "NOISEGATE_IMPORT_WATCHER", watcher);
    execution_setenv(execution, "NOISEGATE_IMPORT_MODULES", modules);
    return true;
}

static bool check_origin(const SideDir *dir, const char *module, const char *path, GError **error)
{
    return path_below(dir->folder, path) ||
           fail_with(error, ERROR_INVALID,
                     "the project's module %s was imported from %s, not from %s\n"
                     "Start the benchmark with plain `python3`, and keep that copy out of "
                     "PYTHONPATH and sys.path.",
                     module, path, dir->tree);
}

/* Each line of the log is "module path". */
static bool check_log(const Execution *execution, GError **error)
{
    g_autofree char *watcher = watcher_path(execution);
    g_autofree char *path = g_strconcat(watcher, ".log", NULL);
    if (access(path, F_OK) != 0)
        return true;
    g_autoptr(GString) log = file_read(path, LOG_LIMIT, error);
    g_auto(GStrv) lines = log ? g_strsplit(log->str, "\n", -1) : NULL;
    FOR_EACH_TEXT (line, lines) {
        g_auto(GStrv) words = g_strsplit(line, " ", 2);
        if (words[0] && words[1] && !check_origin(execution->dir, words[0], words[1], error))
            return false;
    }
    return log;
}

/* An interpreter that is started with -I, -E or -S loads no watcher. The log of the files that it
 * opened still shows an installed package. */
static bool check_opened(const Execution *execution, GError **error)
{
    g_autoptr(GRegex) installed = g_regex_new(INSTALLED_PACKAGE, G_REGEX_RAW, 0, NULL);
    FOR_EACH (const Use, use, execution->uses) {
        g_autoptr(GMatchInfo) match = NULL;
        g_autofree char *package =
            g_regex_match(installed, use->real, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
        if (package && use->kind == USE_INPUT && strv_has(execution->dir->modules, package) &&
            !check_origin(execution->dir, package, use->real, error))
            return false;
    }
    return true;
}

static bool read_imports(void *state G_GNUC_UNUSED, Execution *execution, GError **error)
{
    return !execution->warm_up || (check_log(execution, error) && check_opened(execution, error));
}

const Probe probe_python_imports = {
    .wanted = wanted, .span = SPAN_SERVER, .start = start, .read = read_imports};
