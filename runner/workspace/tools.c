#include "runner/workspace/tools.h"

#include "runner/artifacts/digest.h"
#include "runner/process/process.h"
#include "util/file.h"
#include "util/list.h"
#include "util/text.h"

#include <stdint.h>
#include <stdlib.h>

#define MISSING "missing"

/* A stamp goes by a file's ctime, which no program can set. But each new hard link moves that. So
 * the stamp of a file that the build linked to goes by its mtime, and starts with this word. */
#define LINKED "linked "

/* No tools: the kernel's files, and those that only mirror others. Bytecode goes by its source, and
 * git's objects by their hashes. Cargo's .global-cache says when each download was last used. */
static char *const transient[] = {
    "/proc/*",        "/sys/*",           "/dev/*",          "*/__pycache__*",
    "*.git/objects*", "*.git/*/objects*", "*/.global-cache", NULL};

/* The loader's own search is not in the log, nor is the launcher's. They look here. */
#define LOADER_CACHE "/etc/ld.so.cache"
static const char *const search_paths[] = {"PATH", "LD_LIBRARY_PATH", NULL};

static char *stamp_names(const char *folder)
{
    Digest sum = {0};
    g_autoptr(GDir) names = g_dir_open(folder, 0, NULL);
    for (const char *name; names && (name = g_dir_read_name(names));) {
        if (!g_str_equal(name, "__pycache__"))
            digest_add(&sum, digest_text(name, 0));
    }
    return digest_hex(sum);
}

static gint64 changed_at(const struct stat *status, bool linked)
{
    return file_nanoseconds(linked ? status->st_mtim : status->st_ctim);
}

/* A path with a final slash stands for the list of a folder's names. */
static char *stamp(const char *path, bool linked)
{
    if (g_str_has_suffix(path, "/"))
        return stamp_names(path);
    g_autofree char *real = realpath(path, NULL);
    struct stat status;
    if (!real || stat(real, &status) != 0)
        return g_strdup(MISSING);
    if (!S_ISREG(status.st_mode))
        return g_steal_pointer(&real);
    return g_strdup_printf("%s%jx %jx %s", linked ? LINKED : "", (uintmax_t)status.st_size,
                           (uintmax_t)changed_at(&status, linked), real);
}

static bool is_later_file(const char *path, gint64 time, bool linked)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
           changed_at(&status, linked) / 1000 > time;
}

/* A file that is opened for writing may only be read: SQLite opens every database in that way. */
static bool was_written(const Use *use, gint64 began)
{
    return use->kind == USE_OUTPUT && (is_later_file(use->path, began, false) ||
                                       !g_file_test(use->path, G_FILE_TEST_IS_REGULAR));
}

typedef struct {
    Facts *tools;
    GHashTable *passed; /* the paths that have a stamp, or that the build wrote */
    char *ours;         /* the cache folder, whose content the build's key stands for */
    char *temporary;    /* nvcc opens this folder only to see that it is there */
    gint64 began;
} Survey;

static void add_stamp(Survey *survey, const char *path, bool listed)
{
    g_autofree char *name = g_strconcat(path, listed ? "/" : NULL, NULL);
    if (!g_hash_table_add(survey->passed, g_strdup(name)))
        return;
    g_autofree char *now = stamp(name, is_later_file(name, survey->began, false));
    facts_append(survey->tools, name, now);
}

/* A file that was written during the build is its output or its cache, and no tool. But if it is a
 * program or a library, the build may have used both versions, and its stamp never matches. */
static void note_use(Survey *survey, const Use *use)
{
    if (was_written(use, survey->began) || path_below(survey->ours, use->real) ||
        process_is_helper(use->real) || text_matches(transient, use->path) ||
        text_matches(transient, use->real) || g_str_equal(use->path, survey->temporary))
        return;
    const char *path = path_below(survey->ours, use->path) ? use->real : use->path;
    bool changed = is_later_file(path, survey->began, false);
    if (changed && (use->kind == USE_PROGRAM || use->kind == USE_LIBRARY))
        facts_set(survey->tools, path, "changed during the build");
    else if (!changed || !is_later_file(path, survey->began, true))
        add_stamp(survey, path, use->kind == USE_DATA && g_file_test(path, G_FILE_TEST_IS_DIR));
}

static void note_searched(Survey *survey, GStrv env)
{
    FOR_EACH_TEXT (variable, search_paths) {
        const char *search = g_environ_getenv(env, variable);
        g_auto(GStrv) folders = g_strsplit(search ? search : "", ":", -1);
        FOR_EACH_TEXT (folder, folders) {
            if (g_path_is_absolute(folder) && !path_below(survey->ours, folder))
                add_stamp(survey, folder, true);
        }
    }
    add_stamp(survey, LOADER_CACHE, false);
}

void tools_note(Facts *tools, const SideDir *dir, const GPtrArray *uses, gint64 began)
{
    g_autoptr(GHashTable) passed = table_by_text(NULL);
    g_autofree char *ours = g_path_get_dirname(workspace_root(dir->workspace));
    g_auto(GStrv) env = side_dir_environment(dir);
    const char *named = g_environ_getenv(env, "TMPDIR");
    g_autofree char *temporary = g_canonicalize_filename(named && *named ? named : "/tmp", "/");
    Survey survey = {tools, passed, ours, temporary, began};
    FOR_EACH (const Fact, tool, tools)
        g_hash_table_add(passed, g_strdup(tool->name));
    FOR_EACH (const Use, use, uses) {
        if (was_written(use, began))
            g_hash_table_add(passed, g_strdup(use->path));
    }
    FOR_EACH (const Use, use, uses)
        note_use(&survey, use);
    note_searched(&survey, env);
}

void tools_merge(Facts *tools, const Facts *more)
{
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (const Fact, tool, tools)
        g_hash_table_add(known, tool->name);
    FOR_EACH (const Fact, tool, more) {
        if (!g_hash_table_contains(known, tool->name))
            facts_append(tools, tool->name, tool->value);
    }
}

/* What is reached through the side dir lies in a cache that is known to be safe. */
const char *tools_find_left(const SideDir *dir, const GPtrArray *uses)
{
    FOR_EACH (const Use, use, uses) {
        if (use->kind == USE_OUTPUT && !path_below(dir->folder, use->path) &&
            !g_str_has_suffix(use->path, ".pyc") && !g_str_has_prefix(use->path, "/proc/self/") &&
            g_file_test(use->path, G_FILE_TEST_EXISTS))
            return use->path;
    }
    return NULL;
}

const char *tools_find_unseen(const GPtrArray *uses)
{
    static char *const engines[] = {"*/docker", "*/podman", "*/nerdctl", "*/buildah", NULL};
    FOR_EACH (const Use, use, uses) {
        if (use->kind == USE_UNSEEN ||
            (use->kind == USE_PROGRAM && text_matches(engines, use->path)))
            return use->path;
    }
    return NULL;
}

static bool is_linked(const Fact *tool)
{
    return g_str_has_prefix(tool->value, LINKED);
}

static const char *find_unlike_stamp(const Facts *tools, bool missing)
{
    FOR_EACH (const Fact, tool, tools) {
        g_autofree char *now = g_str_equal(tool->value, MISSING) == missing
                                   ? stamp(tool->name, is_linked(tool))
                                   : NULL;
        if (now && !g_str_equal(now, tool->value))
            return tool->name;
    }
    return NULL;
}

const char *tools_find_changed(const Facts *tools)
{
    return find_unlike_stamp(tools, false);
}

const char *tools_find_new(const Facts *tools, gint64 began, const Facts *other)
{
    FOR_EACH (const Fact, tool, other) {
        if (is_later_file(tool->name, began, is_linked(tool)))
            return tool->name;
    }
    return find_unlike_stamp(tools, true);
}
