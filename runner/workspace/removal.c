#include "runner/workspace/removal.h"

#include "util/list.h"
#include "util/own.h"

#define THREADS 16

typedef bool Proceed(GError **error);

/* Another thread may be emptying the same folder. A last pass removes or reports the rest. */
static void remove_folder(void *path, void *data)
{
    Proceed *proceed = data;
    if (proceed(NULL))
        own_remove_while(path, proceed, NULL);
}

bool remove_tree(const char *root, Proceed *proceed, GError **error)
{
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(FTS) walk = fts_open((char *[]){(char *)root, NULL},
                                   FTS_PHYSICAL | FTS_NOCHDIR | FTS_NOSTAT | FTS_XDEV, NULL);
    for (FTSENT *entry; walk && (entry = fts_read(walk)) && proceed(NULL);) {
        if (entry->fts_info == FTS_DP && entry->fts_level > FTS_ROOTLEVEL)
            g_ptr_array_add(folders, g_strdup(entry->fts_path));
    }
    GThreadPool *pool =
        g_thread_pool_new(remove_folder, proceed, (int)MIN(folders->len, THREADS), TRUE, NULL);
    if (pool) {
        FOR_EACH (char, folder, folders)
            g_thread_pool_push(pool, folder, NULL);
        g_thread_pool_free(pool, FALSE, TRUE);
    }
    return own_remove_while(root, proceed, error);
}
