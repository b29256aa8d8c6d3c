/* CACHE/work-N is a workspace, held by whoever has the lock on CACHE/work-N.lock. The lowest free N
 * is taken, which keeps paths equal from run to run, for ccache and kept builds. */
#include "runner/workspace/workspace.h"

#include "runner/machine/lock.h"
#include "runner/process/cancel.h"
#include "runner/process/environment.h"
#include "runner/workspace/cache.h"
#include "runner/workspace/removal.h"
#include "runner/workspace/side_caches.h"
#include "util/list.h"
#include "util/log.h"
#include "util/own.h"

#include <errno.h>
#include <sys/file.h>
#include <unistd.h>

struct Workspace {
    char *root;
    Descriptor lock;
    GPtrArray *dirs;
    SideDir *entered;
    guint paths; /* how many workspace_new_path has given */
};

static void side_dir_free(void *data)
{
    SideDir *dir = data;
    g_free(dir->name);
    g_free(dir->folder);
    g_free(dir->tree);
    g_free(dir->cache);
    g_free(dir->parked);
    g_ptr_array_unref(dir->env);
    g_hash_table_unref(dir->benchmark_envs);
    g_strfreev(dir->unread);
    g_strfreev(dir->artifacts);
    g_strfreev(dir->foreign);
    g_free(dir);
}

/* Empties workspace `number` if nobody holds it, and takes it if we have none yet. */
static bool visit_slot(Workspace *workspace, const char *prefix, guint number, bool *exists,
                       GError **error)
{
    g_autofree char *root = g_strdup_printf("%s-%u", prefix, number);
    g_autofree char *lock_path = g_strconcat(root, ".lock", NULL);
    *exists = !workspace->root || access(lock_path, F_OK) == 0;
    if (!*exists)
        return true;
    g_auto(Descriptor) lock = own_lock_file(lock_path, workspace->root ? NULL : error);
    if (lock < 0)
        return workspace->root;
    if (flock(lock, LOCK_EX | LOCK_NB) != 0)
        return errno == EWOULDBLOCK || fail_errno(error, "cannot lock %s", lock_path);

    /* It cannot be emptied if a build used sudo or left a mount, and is then passed over. */
    if (remove_tree(root, cancel_check, NULL) && !workspace->root) {
        workspace->root = g_steal_pointer(&root);
        workspace->lock = g_steal_fd(&lock);
    }
    return true;
}

static Workspace *workspace_new(void)
{
    Workspace workspace = {.lock = -1, .dirs = g_ptr_array_new_with_free_func(side_dir_free)};
    return g_memdup2(&workspace, sizeof workspace);
}

Workspace *workspace_open(const char *series, GError **error)
{
    g_autofree char *cache = cache_root(error);
    if (!cache)
        return NULL;
    g_autofree char *prefix = g_build_filename(cache, series, NULL);
    g_autoptr(Workspace) workspace = workspace_new();
    bool exists = true;
    for (guint number = 0; exists; number++) {
        if (!visit_slot(workspace, prefix, number, &exists, error))
            return NULL;
    }
    return own_folder(workspace->root, error) ? g_steal_pointer(&workspace) : NULL;
}

Workspace *workspace_open_at(const char *root, GError **error)
{
    g_autofree char *cache = cache_root(error);
    if (!cache)
        return NULL;
    const char *name = path_below(cache, root);
    if (!name || !g_regex_match_simple("^" WORKSPACE_SIDES "-\\d+\\z", name, G_REGEX_RAW, 0)) {
        g_autofree char *theirs = g_path_get_dirname(root), *home = g_path_get_dirname(theirs);
        fail(error,
             "the sides were built at %s, and can run only there, but noisegate's folder here is "
             "%s; give both machines one XDG_CACHE_HOME, such as %s",
             root, cache, home);
        return NULL;
    }
    g_autoptr(Workspace) workspace = workspace_new();
    if ((workspace->lock = cache_await_lock(root, error)) < 0 ||
        !remove_tree(root, cancel_check, error) || !own_folder(root, error))
        return NULL;
    workspace->root = g_strdup(root);
    return g_steal_pointer(&workspace);
}

const char *workspace_root(const Workspace *workspace)
{
    return workspace->root;
}

void workspace_close(Workspace *workspace)
{
    g_autoptr(GError) error = NULL;
    if (workspace->root && !remove_tree(workspace->root, cancel_check_overdue, &error))
        log_line("warning: %s is left for the next run to remove: %s", workspace->root,
                 error->message);
    descriptor_close(&workspace->lock);
    g_ptr_array_unref(workspace->dirs);
    g_free(workspace->root);
    g_free(workspace);
}

SideDir *workspace_add_side(Workspace *workspace, const char *name, const char *tree,
                            GError **error)
{
    SideDir *dir = g_new0(SideDir, 1);
    dir->workspace = workspace;
    dir->name = g_strdup(name);
    dir->folder = g_build_filename(workspace->root, "side", NULL);
    dir->parked = g_strdup_printf("%s/parked-%u", workspace->root, workspace->dirs->len);
    dir->tree = tree ? g_strdup(tree) : g_build_filename(dir->folder, "tree", NULL);
    dir->cache = g_build_filename(dir->folder, "cache", NULL);
    dir->env = facts_new();
    dir->benchmark_envs =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    g_ptr_array_add(workspace->dirs, dir);

    facts_set(dir->env, "PWD", dir->tree);
    if (g_getenv(LOCK_HOLDER_VARIABLE))
        facts_set(dir->env, LOCK_HOLDER_VARIABLE, g_getenv(LOCK_HOLDER_VARIABLE));
    if (!tree && g_getenv("GITHUB_WORKSPACE"))
        facts_set(dir->env, "GITHUB_WORKSPACE", dir->tree);
    bool ready = own_folder(dir->parked, error) && side_dir_enter(dir, error) &&
                 (tree || own_folder(dir->tree, error)) &&
                 side_caches_make(dir->folder, dir->cache, dir->env, error);
    return ready ? dir : NULL;
}

SideDir *workspace_find_side(const Workspace *workspace, const char *name)
{
    FOR_EACH (SideDir, dir, workspace->dirs) {
        if (g_str_equal(dir->name, name))
            return dir;
    }
    return NULL;
}

char *workspace_scratch(Workspace *workspace, const char *name, GError **error)
{
    g_autofree char *path = g_build_filename(workspace->root, "scratch", name, NULL);
    return own_remove(path, error) && own_folder(path, error) ? g_steal_pointer(&path) : NULL;
}

char *workspace_new_path(Workspace *workspace)
{
    return g_strdup_printf("%s/file-%u", workspace->root, workspace->paths++);
}

bool side_dir_enter(SideDir *dir, GError **error)
{
    SideDir **entered = &dir->workspace->entered;
    if (*entered == dir)
        return true;
    if (*entered && !own_move(dir->folder, (*entered)->parked, error))
        return false;
    *entered = own_move(dir->parked, dir->folder, error) ? dir : NULL;
    return *entered;
}

void side_dir_discard(SideDir *dir)
{
    if (dir->workspace->entered == dir && own_move(dir->folder, dir->parked, NULL))
        dir->workspace->entered = NULL;
    remove_tree(dir->parked, cancel_check, NULL);
}

char *side_dir_locate(const SideDir *dir, const char *path)
{
    g_autofree char *full = g_canonicalize_filename(path, dir->tree);
    const char *tail = path_below(dir->folder, full);
    if (dir->workspace->entered == dir || !tail)
        return g_steal_pointer(&full);
    return g_build_filename(dir->parked, tail, NULL);
}

GStrv side_dir_environment(const SideDir *dir)
{
    GStrv env = environment_inherited();
    environment_set(&env, dir->env);
    return env;
}
