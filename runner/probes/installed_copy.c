/* Catches a warm-up that uses an installed copy of a declared artifact, and never its side's own.
 * Both sides would then time the same code.
 *
 * The logs come from LD_DEBUG and a preloaded library. LD_AUDIT would serve for both, but it makes
 * programs with much thread-local storage fail to start. */
#include "runner/measure/probe.h"

#include "helpers/exec_log/exec_log.h"
#include "runner/process/shell.h"
#include "util/file.h"
#include "util/list.h"

#include <stdlib.h>
#include <time.h>

#define LOG_LIMIT (64 * MEBIBYTE)

typedef struct {
    const SideDir *dir;
    struct timespec started;  /* by the clock that stamps files */
    GHashTable *declared;     /* identity to artifact */
    GHashTable *own;          /* the identities that were used from the side dir */
    Facts *copies;            /* identity to a path elsewhere */
    Facts *copies_in_passing; /* the same, for libraries in processes that use no artifact */
} Survey;

/* What stays the same when a file is installed: its name, up to any version. Many Python packages
 * have an extension called _C or _core, so those go by their package too. */
static char *identity(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *package = g_path_get_basename(folder);
    g_autofree char *name = g_path_get_basename(path);
    char *version = strstr(name, ".so.");
    if (version)
        version[strlen(".so")] = '\0';
    return g_build_filename(*name == '_' && g_str_has_suffix(name, ".so") ? package : "", name,
                            NULL);
}

static bool is_own(const SideDir *dir, const char *path)
{
    g_autofree char *real = realpath(path, NULL);
    g_autofree char *inside = g_strconcat(dir->folder, "/", NULL);
    return real && g_str_has_prefix(real, inside);
}

/* A file that the run itself made, as by copying its own to /tmp, is not an installed one. */
static bool was_installed(const Survey *survey, const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && (status.st_ctim.tv_sec == survey->started.tv_sec
                                            ? status.st_ctim.tv_nsec < survey->started.tv_nsec
                                            : status.st_ctim.tv_sec < survey->started.tv_sec);
}

/* True if the file is one of the side dir's own artifacts. */
static bool note_use(Survey *survey, const char *named, Facts *copies)
{
    g_autofree char *path = g_canonicalize_filename(named, survey->dir->tree);
    g_autofree char *name = identity(path);
    if (!g_hash_table_contains(survey->declared, name)) {
        g_autofree char *real = realpath(path, NULL); /* a link may have any name */
        return real && !g_str_equal(real, path) && note_use(survey, real, copies);
    }
    bool own = is_own(survey->dir, path);
    if (own)
        g_hash_table_add(survey->own, g_steal_pointer(&name));
    else if (was_installed(survey, path))
        facts_set(copies, name, path);
    return own;
}

static bool read_log(const char *path, const char *relative G_GNUC_UNUSED,
                     const struct stat *status G_GNUC_UNUSED, void *data, GError **error)
{
    Survey *survey = data;
    g_autoptr(GString) log = file_read(path, LOG_LIMIT, error);
    if (!log)
        return false;
    g_auto(GStrv) lines = g_strsplit(log->str, "\n", -1);
    g_autoptr(Facts) libraries = facts_new();
    bool ours = false;
    FOR_EACH_TEXT (line, lines) {
        const char *library = strstr(line, EXEC_LOG_LIBRARY_MARK);
        if (library)
            ours |= note_use(survey, library + strlen(EXEC_LOG_LIBRARY_MARK), libraries);
        else if (g_str_has_prefix(line, EXEC_LOG_PROGRAM_MARK))
            ours |= note_use(survey, line + strlen(EXEC_LOG_PROGRAM_MARK), survey->copies);
    }
    facts_merge(ours ? survey->copies : survey->copies_in_passing, libraries);
    return true;
}

/* The launcher is static and starts a plain command itself, so nothing logs a static program. */
static void note_command(Survey *survey, const Execution *execution)
{
    g_auto(GStrv) words = shell_split(execution->row->arms[execution->arm].command, execution->env);
    g_autofree char *program =
        words ? shell_find_program(words[0], survey->dir->tree, execution->env) : NULL;
    if (program)
        note_use(survey, program, survey->copies);
}

static void note_declared(Survey *survey)
{
    FOR_EACH_TEXT (artifact, survey->dir->artifacts) {
        g_autofree char *path = side_dir_locate(survey->dir, artifact);
        g_autofree char *name = identity(path);
        if (is_own(survey->dir, path) &&
            (g_str_has_suffix(name, ".so") || g_file_test(path, G_FILE_TEST_IS_EXECUTABLE)))
            g_hash_table_insert(survey->declared, g_steal_pointer(&name), (char *)artifact);
    }
}

/* A harness in Python may load the system's zlib while it times ours in another process. So a copy
 * in passing counts only if no artifact was used at all. */
static bool judge(Survey *survey, GError **error)
{
    if (!g_hash_table_size(survey->own))
        facts_merge(survey->copies, survey->copies_in_passing);
    FOR_EACH (const Fact, copy, survey->copies) {
        if (g_hash_table_contains(survey->own, copy->name))
            continue;
        g_autofree char *own =
            side_dir_locate(survey->dir, g_hash_table_lookup(survey->declared, copy->name));
        return fail_with(error, ERROR_INVALID,
                         "the benchmark used an installed copy, %s, in place of its own %s\n"
                         "Name the built file by its path in `run:`, or put its folder first in "
                         "PATH or LD_LIBRARY_PATH with `env:`.",
                         copy->value, own);
    }
    return true;
}

static char *log_folder(const Execution *execution)
{
    return g_build_filename(execution->scratch, "loaded", NULL);
}

static void prepend(Execution *execution, const char *name, const char *item)
{
    const char *rest = g_environ_getenv(execution->env, name);
    g_autofree char *value = g_strconcat(item, rest && *rest ? ":" : NULL, rest, NULL);
    execution_setenv(execution, name, value);
}

static bool installed_wanted(const BenchmarkRow *row)
{
    return !strv_empty(row->arms[row->arm_count - 1].dir->artifacts);
}

static bool installed_start(void *state, Execution *execution, GError **error)
{
    if (!execution->warm_up)
        return true;
    g_autofree char *folder = log_folder(execution);
    g_autofree char *prefix = g_build_filename(folder, "process", NULL);
    g_autofree char *library = process_helper_path(EXEC_LOG_LIBRARY);
    clock_gettime(CLOCK_REALTIME_COARSE, state);
    execution_setenv(execution, "LD_DEBUG", "files");
    execution_setenv(execution, EXEC_LOG_VARIABLE, prefix);
    prepend(execution, "ASAN_OPTIONS", "verify_asan_link_order=0");

    /* LD_PRELOAD cannot hold a path with a space, but the loader can search one. */
    g_autofree char *helpers = g_path_get_dirname(library);
    if (strchr(library, ' '))
        prepend(execution, "LD_LIBRARY_PATH", helpers);
    prepend(execution, "LD_PRELOAD", strchr(library, ' ') ? EXEC_LOG_LIBRARY : library);
    return folder_make(folder, error);
}

static bool installed_read(void *state, Execution *execution, GError **error)
{
    if (!execution->warm_up)
        return true;
    g_autoptr(GHashTable) declared = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) own = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(Facts) copies = facts_new();
    g_autoptr(Facts) in_passing = facts_new();
    g_autofree char *folder = log_folder(execution);
    Survey survey = {execution->dir, *(struct timespec *)state, declared, own, copies, in_passing};
    note_declared(&survey);
    note_command(&survey, execution);
    return file_walk(folder, read_log, &survey, error) && judge(&survey, error);
}

const Probe probe_installed_copy = {
    .wanted = installed_wanted,
    .state_size = sizeof(struct timespec),
    .start = installed_start,
    .read = installed_read,
};
