#include "runner/process/exec_log.h"

#include "helpers/exec_log/exec_log.h"
#include "runner/process/shell.h"
#include "util/file.h"
#include "util/list.h"

#include <stdlib.h>

#define LOG_LIMIT (64 * MEBIBYTE)

static const char *const marks[] = {
    [USE_PROGRAM] = EXEC_LOG_PROGRAM_MARK, [USE_LIBRARY] = EXEC_LOG_LIBRARY_MARK,
    [USE_INPUT] = EXEC_LOG_INPUT_MARK,     [USE_OUTPUT] = EXEC_LOG_OUTPUT_MARK,
    [USE_CRASH] = EXEC_LOG_CRASH_MARK,
};

typedef struct {
    const char *tree;
    GPtrArray *uses;
    guint process;
    GHashTable *seen; /* the lines so far, if repeats are passed over */
} Reader;

static void prepend(Facts *variables, char *const *env, const char *name, const char *item)
{
    const char *rest = g_environ_getenv((GStrv)env, name);
    g_autofree char *value = g_strconcat(item, rest && *rest ? ":" : NULL, rest, NULL);
    facts_set(variables, name, value);
}

Facts *exec_log_variables(char *const *env, const char *folder)
{
    Facts *variables = facts_new();
    g_autofree char *library = process_helper_path(EXEC_LOG_LIBRARY);
    facts_printf(variables, EXEC_LOG_VARIABLE, "%s/process", folder);
    prepend(variables, env, "ASAN_OPTIONS", "verify_asan_link_order=0");

    /* LD_PRELOAD cannot hold a path with a space, but the loader can search one. */
    g_autofree char *helpers = g_path_get_dirname(library);
    if (strchr(library, ' '))
        prepend(variables, env, "LD_LIBRARY_PATH", helpers);
    prepend(variables, env, "LD_PRELOAD", strchr(library, ' ') ? EXEC_LOG_LIBRARY : library);
    return variables;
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
    if (!real && kind != USE_OUTPUT)
        return;
    real = real ? real : path_resolve_folders(path);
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
        if (reader->seen && !g_hash_table_add(reader->seen, g_strdup(line)))
            continue;
        for (UseKind kind = 0; kind < G_N_ELEMENTS(marks); kind++) {
            const char *mark = strstr(line, marks[kind]);
            if (mark)
                add_use(reader, kind, mark + strlen(marks[kind]));
        }
    }
    return true;
}

/* The launcher is static and starts a plain command itself, so nothing logs a static program. */
static void add_command(Reader *reader, const Process *process)
{
    g_auto(GStrv) words = shell_split(process->command, process->env);
    g_autofree char *program =
        words ? shell_find_program(words[0], reader->tree, process->env) : NULL;
    if (!program)
        return;
    add_use(reader, USE_PROGRAM, program);
    FOR_EACH_TEXT (argument, words + 1)
        add_use(reader, USE_INPUT, argument);
}

GPtrArray *exec_log_read(const char *folder, const Process *process, bool distinct, GError **error)
{
    g_autoptr(GPtrArray) uses = g_ptr_array_new_with_free_func(use_free);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Reader reader = {process->directory, uses, .seen = distinct ? seen : NULL};
    add_command(&reader, process);
    return file_walk(folder, read_log, &reader, error) ? g_steal_pointer(&uses) : NULL;
}
