/* CACHE/work-N is a workspace, held by whoever has the lock on CACHE/work-N.lock. The lowest free N
 * is taken, which keeps paths equal from run to run, for ccache. */
#include "runner/workspace.h"

#include "runner/cancel.h"
#include "runner/environment.h"
#include "runner/lock.h"
#include "util/file.h"
#include "util/list.h"
#include "util/log.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>

struct Workspace {
    char *root;
    Descriptor lock;
    GPtrArray *sites;
    Site *entered;
};

/* Tools that keep compiled code outside the tree, where the two sides would share it. */
static const struct {
    const char *variable, *folder;
} private_caches[] = {
    {"NOISEGATE_CACHE", "own"},
    {"TRITON_CACHE_DIR", "triton"},
    {"TORCH_EXTENSIONS_DIR", "torch-extensions"},
    {"TORCHINDUCTOR_CACHE_DIR", "inductor"},
    {"FLASHINFER_WORKSPACE_BASE", "flashinfer"},
    {"CUDA_CACHE_PATH", "cuda"},
    {"CUPY_CACHE_DIR", "cupy"},
    {"NUMBA_CACHE_DIR", "numba"},
};

char *workspace_cache_root(void)
{
    return g_build_filename(g_get_user_cache_dir(), "noisegate", NULL);
}

static void site_free(void *data)
{
    Site *site = data;
    g_free(site->name);
    g_free(site->folder);
    g_free(site->tree);
    g_free(site->cache);
    g_free(site->parked);
    g_ptr_array_unref(site->env);
    g_strfreev(site->artifacts);
    g_strfreev(site->modules);
    g_free(site);
}

/* Empties workspace `number` if nobody holds it, and takes it if we have none yet. */
static bool visit_slot(Workspace *workspace, const char *cache, guint number, bool *exists,
                       GError **error)
{
    g_autofree char *root = g_strdup_printf("%s/work-%u", cache, number);
    g_autofree char *lock_path = g_strconcat(root, ".lock", NULL);
    g_auto(Descriptor) lock =
        open(lock_path, O_RDWR | O_CLOEXEC | (workspace->root ? 0 : O_CREAT), 0666);
    *exists = lock >= 0;
    if (lock < 0)
        return workspace->root || fail_errno(error, "cannot create %s", lock_path);
    if (flock(lock, LOCK_EX | LOCK_NB) != 0)
        return errno == EWOULDBLOCK || fail_errno(error, "cannot lock %s", lock_path);

    /* One that cannot be emptied, as after a build that used sudo, is passed over. */
    if (file_remove_while(root, cancel_check, NULL) && !workspace->root) {
        workspace->root = g_steal_pointer(&root);
        workspace->lock = g_steal_fd(&lock);
    }
    return true;
}

Workspace *workspace_open(GError **error)
{
    g_autofree char *named = workspace_cache_root();
    if (!folder_make(named, error))
        return NULL;
    g_autofree char *cache = realpath(named, NULL); /* as children will see it in /proc */

    g_autoptr(Workspace) workspace = g_new0(Workspace, 1);
    workspace->lock = -1;
    workspace->sites = g_ptr_array_new_with_free_func(site_free);
    bool exists = true;
    for (guint number = 0; exists; number++) {
        if (!visit_slot(workspace, cache ? cache : named, number, &exists, error))
            return NULL;
    }
    return folder_make(workspace->root, error) ? g_steal_pointer(&workspace) : NULL;
}

void workspace_close(Workspace *workspace)
{
    g_autoptr(GError) error = NULL;
    if (workspace->root && !file_remove_while(workspace->root, cancel_check_overdue, &error))
        log_line("warning: %s is left for the next run to remove: %s", workspace->root,
                 error->message);
    descriptor_close(&workspace->lock);
    g_ptr_array_unref(workspace->sites);
    g_free(workspace->root);
    g_free(workspace);
}

static bool furnish_caches(Site *site, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(private_caches); i++) {
        g_autofree char *path = g_build_filename(site->cache, private_caches[i].folder, NULL);
        facts_set(site->env, private_caches[i].variable, path);
        if (!folder_make(path, error))
            return false;
    }
    return true;
}

Site *workspace_add_site(Workspace *workspace, const char *name, const char *tree, GError **error)
{
    Site *site = g_new0(Site, 1);
    site->workspace = workspace;
    site->name = g_strdup(name);
    site->folder = g_build_filename(workspace->root, "side", NULL);
    site->parked = g_strdup_printf("%s/parked-%u", workspace->root, workspace->sites->len);
    site->tree = tree ? g_strdup(tree) : g_build_filename(site->folder, "tree", NULL);
    site->cache = g_build_filename(site->folder, "cache", NULL);
    site->env = facts_new();
    g_ptr_array_add(workspace->sites, site);

    facts_set(site->env, "PWD", site->tree);
    if (g_getenv(LOCK_HOLDER_VARIABLE))
        facts_set(site->env, LOCK_HOLDER_VARIABLE, g_getenv(LOCK_HOLDER_VARIABLE));
    if (!tree && g_getenv("GITHUB_WORKSPACE"))
        facts_set(site->env, "GITHUB_WORKSPACE", site->tree);
    bool ready = folder_make(site->parked, error) && site_enter(site, error) &&
                 folder_make(site->tree, error) && furnish_caches(site, error);
    return ready ? site : NULL;
}

char *workspace_scratch(Workspace *workspace, const char *name, GError **error)
{
    g_autofree char *path = g_build_filename(workspace->root, "scratch", name, NULL);
    return file_remove(path, error) && folder_make(path, error) ? g_steal_pointer(&path) : NULL;
}

static bool move(const char *from, const char *to, GError **error)
{
    return rename(from, to) == 0 || fail_errno(error, "cannot move %s to %s", from, to);
}

bool site_enter(Site *site, GError **error)
{
    Site **entered = &site->workspace->entered;
    if (*entered == site)
        return true;
    if (*entered && !move(site->folder, (*entered)->parked, error))
        return false;
    *entered = move(site->parked, site->folder, error) ? site : NULL;
    return *entered;
}

char *site_locate(const Site *site, const char *path)
{
    g_autofree char *full = g_canonicalize_filename(path, site->tree);
    const char *tail = g_str_has_prefix(full, site->folder) ? full + strlen(site->folder) : NULL;
    if (site->workspace->entered == site || !tail || (*tail && *tail != '/'))
        return g_steal_pointer(&full);
    return g_strconcat(site->parked, tail, NULL);
}

GStrv site_environment(const Site *site)
{
    GStrv env = environment_inherited();
    environment_set(&env, site->env);
    return env;
}
