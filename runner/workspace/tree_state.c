#include "runner/workspace/tree_state.h"

#include "util/file.h"
#include "util/list.h"

#include <stdlib.h>

TreeState *tree_state_new(const SideDir *dir)
{
    TreeState *state = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(FTS) walk =
        fts_open((char *[]){dir->tree, NULL}, FTS_PHYSICAL | FTS_NOCHDIR | FTS_XDEV, NULL);
    for (FTSENT *entry; walk && (entry = fts_read(walk));) {
        if (g_str_equal(entry->fts_name, ".git") || g_str_equal(entry->fts_name, "__pycache__"))
            fts_set(walk, entry, FTS_SKIP);
        else if (entry->fts_info == FTS_F || entry->fts_info == FTS_SL)
            g_hash_table_insert(state, g_strdup(path_below(dir->tree, entry->fts_path)),
                                g_memdup2(entry->fts_statp, sizeof *entry->fts_statp));
    }
    file_await_tick();
    return state;
}

static bool is_unchanged(const char *path, const struct stat *then)
{
    struct stat now;
    return lstat(path, &now) == 0 && now.st_ino == then->st_ino && now.st_size == then->st_size &&
           file_nanoseconds(now.st_mtim) == file_nanoseconds(then->st_mtim);
}

GStrv tree_state_changed(TreeState *state, const SideDir *dir)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    GHashTableIter each;
    g_hash_table_iter_init(&each, state);
    for (void *name, *then; g_hash_table_iter_next(&each, &name, &then);) {
        g_autofree char *path = side_dir_locate(dir, name);
        if (!is_unchanged(path, then))
            g_strv_builder_add(names, name);
    }
    GStrv changed = g_strv_builder_end(names);
    qsort(changed, g_strv_length(changed), sizeof *changed, list_by_text);
    return changed;
}
