#include "runner/probes/installed_copy.h"

#include "util/file.h"
#include "util/list.h"

#include <stdlib.h>

typedef struct {
    const SideDir *dir;
    gint64 started;
    GHashTable *declared;  /* identity to artifact */
    GHashTable *own;       /* the identities that were used from the side dir */
    GHashTable *processes; /* the numbers of those that used one */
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

static void note_declared(Survey *survey)
{
    FOR_EACH_TEXT (artifact, survey->dir->artifacts) {
        g_autofree char *path = side_dir_locate(survey->dir, artifact);
        g_autofree char *real = realpath(path, NULL);
        g_autofree char *name = identity(path);
        if (real && path_below(survey->dir->folder, real) &&
            (g_str_has_suffix(name, ".so") || g_file_test(path, G_FILE_TEST_IS_EXECUTABLE)))
            g_hash_table_insert(survey->declared, g_steal_pointer(&name), (char *)artifact);
    }
}

/* The artifact that has the name of the file, or of what it links to; else NULL. */
static char *namesake(const Survey *survey, const Use *use)
{
    g_autofree char *named = identity(use->path), *real = identity(use->real);
    if (use->kind != USE_PROGRAM && use->kind != USE_LIBRARY)
        return NULL;
    return g_hash_table_contains(survey->declared, named)  ? g_steal_pointer(&named)
           : g_hash_table_contains(survey->declared, real) ? g_steal_pointer(&real)
                                                           : NULL;
}

/* A file that the run itself made, as by copying its own to /tmp, is not an installed one. */
static bool was_installed(const Survey *survey, const Use *use)
{
    struct stat status;
    return stat(use->real, &status) == 0 && file_nanoseconds(status.st_ctim) < survey->started;
}

/* Whether it is a library that was loaded by some other process than those which used our
 * artifacts. A harness in Python may load the system's zlib while it times ours in a child. */
static bool is_in_passing(const Survey *survey, const Use *use)
{
    return use->kind == USE_LIBRARY && g_hash_table_size(survey->own) &&
           !g_hash_table_contains(survey->processes, GUINT_TO_POINTER(use->process));
}

bool installed_copy_check(const SideDir *dir, const GPtrArray *uses, struct timespec started,
                          GError **error)
{
    g_autoptr(GHashTable) declared = table_by_text(NULL);
    g_autoptr(GHashTable) own = table_by_text(NULL);
    g_autoptr(GHashTable) processes = g_hash_table_new(NULL, NULL);
    Survey survey = {dir, file_nanoseconds(started), declared, own, processes};
    note_declared(&survey);
    FOR_EACH (const Use, use, uses) {
        char *name = path_below(dir->folder, use->real) ? namesake(&survey, use) : NULL;
        if (name) {
            g_hash_table_add(own, name);
            g_hash_table_add(processes, GUINT_TO_POINTER(use->process));
        }
    }
    FOR_EACH (const Use, use, uses) {
        g_autofree char *name = namesake(&survey, use);
        if (!name || g_hash_table_contains(own, name) || is_in_passing(&survey, use) ||
            !was_installed(&survey, use))
            continue;
        g_autofree char *unused = side_dir_locate(dir, g_hash_table_lookup(declared, name));
        return fail_with(error, ERROR_INVALID,
                         "the benchmark used an installed copy, %s, in place of its own %s\n"
                         "Name the built file by its path in `run:`, or put its folder first in "
                         "PATH or LD_LIBRARY_PATH with `env:`.",
                         use->real, unused);
    }
    return true;
}
