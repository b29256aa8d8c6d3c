#include "runner/workspace/tree_state.h"

#include "util/file.h"
#include "util/list.h"

#include <stdlib.h>

TreeState *tree_state_of(const char *folder, ArchiveFilter filter)
{
    TreeState *state = table_by_text(g_free);
    g_autoptr(FTS) walk =
        fts_open((char *[]){(char *)folder, NULL}, FTS_PHYSICAL | FTS_NOCHDIR | FTS_XDEV, NULL);
    for (FTSENT *entry; walk && (entry = fts_read(walk));) {
        const char *name = path_below(folder, entry->fts_path);
        if (filter.skips && filter.skips(name, filter.data))
            fts_set(walk, entry, FTS_SKIP);
        else if (entry->fts_info != FTS_NS)
            g_hash_table_insert(state, g_strdup(name),
                                g_memdup2(entry->fts_statp, sizeof *entry->fts_statp));
    }
    file_await_tick();
    return state;
}

bool tree_state_holds(const struct stat *then, const struct stat *now)
{
    if (!now || S_ISDIR(then->st_mode))
        return now && S_ISDIR(now->st_mode);
    return now->st_ino == then->st_ino && now->st_size == then->st_size &&
           file_nanoseconds(now->st_mtim) == file_nanoseconds(then->st_mtim);
}

bool is_bookkeeping(const char *path, const void *data G_GNUC_UNUSED)
{
    g_autofree char *name = g_path_get_basename(path);
    return g_str_equal(name, ".git") || g_str_equal(name, "__pycache__");
}

TreeState *tree_state_new(const SideDir *dir)
{
    return tree_state_of(dir->tree, (ArchiveFilter){is_bookkeeping});
}

bool tree_state_lost(TreeState *state, const SideDir *dir, const char *name)
{
    const struct stat *then = g_hash_table_lookup(state, name);
    g_autofree char *path = side_dir_locate(dir, name);
    struct stat now;
    return then && (S_ISREG(then->st_mode) || S_ISLNK(then->st_mode)) &&
           (lstat(path, &now) != 0 || !tree_state_holds(then, &now));
}

GStrv tree_state_changed(TreeState *state, const SideDir *dir)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    FOR_EACH_ENTRY (name, listed, state) {
        if (tree_state_lost(state, dir, name))
            g_strv_builder_add(names, name);
    }
    GStrv changed = g_strv_builder_end(names);
    qsort(changed, g_strv_length(changed), sizeof *changed, list_by_text);
    return changed;
}

TreeState *tree_state_unshared(const SideDir *dir, const SideDir *other)
{
    g_autofree char *ours = side_dir_locate(dir, dir->folder);
    g_autofree char *theirs = side_dir_locate(other, other->folder);
    TreeState *state = tree_state_of(ours, (ArchiveFilter){0});
    FOR_EACH_ENTRY (name, listed, state) {
        const struct stat *status = listed;
        g_autofree char *path = status->st_nlink > 1 ? g_build_filename(theirs, name, NULL) : NULL;
        struct stat twin;
        if (!S_ISREG(status->st_mode) ||
            (path && lstat(path, &twin) == 0 && twin.st_ino == status->st_ino))
            g_hash_table_iter_remove(name_at);
    }
    return state;
}
