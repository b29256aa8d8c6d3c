/* The log comes from LD_DEBUG and a preloaded library. LD_AUDIT would serve for both, but it makes
 * programs with much thread-local storage fail to start. */
#include "runner/probes/used_files.h"

#include "helpers/exec_log/exec_log.h"
#include "runner/process/shell.h"
#include "util/list.h"
#include "util/own.h"

#include <stdlib.h>

#define LOG_LIMIT (64 * MEBIBYTE)

static const char *const marks[] = {
    [USE_PROGRAM] = EXEC_LOG_PROGRAM_MARK,
    [USE_LIBRARY] = EXEC_LOG_LIBRARY_MARK,
    [USE_INPUT] = EXEC_LOG_INPUT_MARK,
};

typedef struct {
    const char *tree;
    GPtrArray *uses;
    guint process;
} Reader;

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

bool used_files_watch(Execution *execution, GError **error)
{
    g_autofree char *folder = log_folder(execution);
    g_autofree char *prefix = g_build_filename(folder, "process", NULL);
    g_autofree char *library = process_helper_path(EXEC_LOG_LIBRARY);
    execution_setenv(execution, "LD_DEBUG", "files");
    execution_setenv(execution, EXEC_LOG_VARIABLE, prefix);
    prepend(execution, "ASAN_OPTIONS", "verify_asan_link_order=0");

    /* LD_PRELOAD cannot hold a path with a space, but the loader can search one. */
    g_autofree char *helpers = g_path_get_dirname(library);
    if (strchr(library, ' '))
        prepend(execution, "LD_LIBRARY_PATH", helpers);
    prepend(execution, "LD_PRELOAD", strchr(library, ' ') ? EXEC_LOG_LIBRARY : library);
    return own_folder(folder, error);
}

static void use_free(void *data)
{
    Use *use = data;
    g_free(use->path);
    g_free(use->real);
    g_free(use);
}

static void add_use(Reader *reader, UseKind kind, const char *named)
{
    g_autofree char *path = g_canonicalize_filename(named, reader->tree);
    char *real = realpath(path, NULL);
    if (!real)
        return;
    Use use = {kind, reader->process, g_steal_pointer(&path), real};
    g_ptr_array_add(reader->uses, g_memdup2(&use, sizeof use));
}

static bool read_log(const char *path, const char *relative G_GNUC_UNUSED,
                     const struct stat *status G_GNUC_UNUSED, void *data, GError **error)
{
    Reader *reader = data;
    g_autoptr(GString) log = file_read(path, LOG_LIMIT, error);
    if (!log)
        return false;
    reader->process++;
    g_auto(GStrv) lines = g_strsplit(log->str, "\n", -1);
    FOR_EACH_TEXT (line, lines) {
        for (UseKind kind = 0; kind < G_N_ELEMENTS(marks); kind++) {
            const char *mark = strstr(line, marks[kind]);
            if (mark)
                add_use(reader, kind, mark + strlen(marks[kind]));
        }
    }
    return true;
}

/* The launcher is static and starts a plain command itself, so nothing logs a static program. */
static void add_command(Reader *reader, const Execution *execution)
{
    g_auto(GStrv) words = shell_split(execution->row->arms[execution->arm].command, execution->env);
    g_autofree char *program =
        words ? shell_find_program(words[0], reader->tree, execution->env) : NULL;
    if (!program)
        return;
    add_use(reader, USE_PROGRAM, program);
    FOR_EACH_TEXT (argument, words + 1)
        add_use(reader, USE_INPUT, argument);
}

GPtrArray *used_files_read(const Execution *execution, GError **error)
{
    g_autoptr(GPtrArray) uses = g_ptr_array_new_with_free_func(use_free);
    g_autofree char *folder = log_folder(execution);
    Reader reader = {execution->dir->tree, uses};
    add_command(&reader, execution);
    return file_walk(folder, read_log, &reader, error) ? g_steal_pointer(&uses) : NULL;
}
