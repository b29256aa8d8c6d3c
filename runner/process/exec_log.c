#include "runner/process/exec_log.h"

#include "helpers/exec_log/exec_log.h"
#include "runner/process/shell.h"
#include "util/file.h"
#include "util/list.h"
#include "util/text.h"

#include <stdlib.h>
#include <unistd.h>

#define LOG_LIMIT (64 * MEBIBYTE)

static const struct {
    const char *mark;
    UseKind kind;
} marks[] = {
    {EXEC_LOG_START_MARK, USE_PROGRAM},   {EXEC_LOG_PROGRAM_MARK, USE_PROGRAM},
    {EXEC_LOG_LIBRARY_MARK, USE_LIBRARY}, {EXEC_LOG_INPUT_MARK, USE_INPUT},
    {EXEC_LOG_DATA_MARK, USE_DATA},       {EXEC_LOG_SOUGHT_MARK, USE_SOUGHT},
    {EXEC_LOG_OUTPUT_MARK, USE_OUTPUT},   {EXEC_LOG_UNSEEN_MARK, USE_UNSEEN},
    {EXEC_LOG_CRASH_MARK, USE_CRASH},
};

/* These are static, but only tell where libraries are. */
static char *const loader_tools[] = {"*/ldconfig", "*/ldconfig.real", "*/ld-linux*", NULL};

typedef struct {
    const char *tree;
    GPtrArray *uses;
    guint process;
    GHashTable *announced; /* the real paths of the programs that loaded the helper */
    GHashTable *reals;     /* by path */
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

/* Alone, realpath() would ask about every folder again for each of PyTorch's thousands of files. */
static const char *real_path(Reader *reader, const char *path)
{
    char *real = g_hash_table_lookup(reader->reals, path);
    struct stat status;
    if (real || lstat(path, &status) != 0)
        return real;
    const char *slash = S_ISLNK(status.st_mode) ? NULL : strrchr(path, '/');
    g_autofree char *folder = slash ? g_strndup(path, slash - path) : NULL;
    const char *above = folder ? real_path(reader, folder) : NULL;
    real = above ? g_canonicalize_filename(slash + 1, above) : realpath(path, NULL);
    g_hash_table_insert(reader->reals, g_strdup(path), real);
    return real;
}

/* After a link, ".." does not lead to where its spelling suggests. */
static const Use *add_use(Reader *reader, UseKind kind, const char *named)
{
    if (kind == USE_UNSEEN && text_matches(loader_tools, named))
        return NULL;
    g_autofree char *whole = g_build_filename(*named == '/' ? "" : reader->tree, named, NULL);
    const char *real = real_path(reader, whole);
    if (!real && kind != USE_SOUGHT && kind != USE_OUTPUT)
        return NULL;
    Use use = {kind, reader->process,
               strstr(whole, "/..") ? path_resolve_folders(whole)
                                    : g_canonicalize_filename(whole, NULL),
               real ? g_strdup(real) : path_resolve_folders(whole)};
    g_ptr_array_add(reader->uses, g_memdup2(&use, sizeof use));
    return reader->uses->pdata[reader->uses->len - 1];
}

static void read_line(Reader *reader, const char *line)
{
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++) {
        const char *mark = strstr(line, marks[i].mark);
        const Use *use = mark ? add_use(reader, marks[i].kind, mark + strlen(marks[i].mark)) : NULL;
        if (use && g_str_equal(marks[i].mark, EXEC_LOG_PROGRAM_MARK))
            g_hash_table_add(reader->announced, use->real);
    }
}

static bool read_log(const char *path, const char *relative G_GNUC_UNUSED,
                     const struct stat *status G_GNUC_UNUSED, void *data, GError **error)
{
    if (g_str_has_suffix(path, EXEC_LOG_TABLE_ENDING))
        return true;
    Reader *reader = data;
    g_autoptr(GString) log = file_read(path, LOG_LIMIT, error);
    if (!log)
        return false;
    reader->process++;
    for (char *rest = log->str, *line; (line = strtok_r(rest, "\n", &rest));)
        read_line(reader, line);
    return true;
}

/* The launcher is static, so nothing logs that it starts the command. */
static void add_command(Reader *reader, const Process *process)
{
    g_auto(GStrv) words = shell_split(process->command, process->env);
    words = words ? words : shell_wrap(process->command);
    g_autofree char *program = shell_find_program(words[0], reader->tree, process->env);
    if (!program)
        return;
    add_use(reader, USE_PROGRAM, program);
    FOR_EACH_TEXT (argument, words + 1)
        add_use(reader, USE_INPUT, argument);
}

/* The kernel refuses a script without "#!". A shell then reads it, and announces itself. */
static bool is_plain_script(const char *path)
{
    return access(path, R_OK) == 0 && !shell_is_program(path);
}

static void add_unannounced(Reader *reader)
{
    for (guint i = 0, count = reader->uses->len; i < count; i++) {
        const Use *use = reader->uses->pdata[i];
        if (use->kind == USE_PROGRAM && g_hash_table_add(reader->announced, use->real) &&
            !is_plain_script(use->real))
            add_use(reader, USE_UNSEEN, use->path);
    }
}

GPtrArray *exec_log_read(const char *folder, const Process *process, GError **error)
{
    g_autoptr(GPtrArray) uses = g_ptr_array_new_with_free_func(use_free);
    g_autoptr(GHashTable) announced = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) reals = table_by_text(g_free);
    Reader reader = {process->directory, uses, .announced = announced, reals};
    add_command(&reader, process);
    if (!file_walk(folder, read_log, &reader, error))
        return NULL;
    add_unannounced(&reader);
    return g_steal_pointer(&uses);
}
