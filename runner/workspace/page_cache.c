#include "runner/workspace/page_cache.h"

#include "gate/model/metric.h"
#include "runner/process/cancel.h"
#include "runner/workspace/placement.h"
#include "runner/workspace/tree_state.h"
#include "util/list.h"
#include "util/own.h"

#include <fcntl.h>
#include <unistd.h>

/* A smaller file is quicker to read anew than to link. */
#define SMALLEST_TWIN (64 << 10)

/* A path at which both sides have a file. */
typedef struct {
    char *path; /* below the fixed path */
    struct timespec modified[SIDE_COUNT];
    enum { UNCOMPARED, EQUAL, UNEQUAL } content;
    ino_t inode;     /* base's */
    char *set_aside; /* head's own file, while it has base's */
    bool written;    /* while it was shared */
} Twin;

struct PageCache {
    SideDir *dirs[SIDE_COUNT];
    GHashTable *names; /* how many names each inode of base's has in its side dir */
    GPtrArray *twins;
    GPtrArray *shared;    /* the twins that are one file now */
    Side shown;           /* whose modification times those have */
    Placement *placement; /* of the files that are read, and are not shared */
    char *shelf;          /* the folder of the files that are set aside */
};

static void twin_free(void *data)
{
    Twin *twin = data;
    g_free(twin->path);
    g_free(twin->set_aside);
    g_free(twin);
}

static guint count_names(const PageCache *page_cache, ino_t inode)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(page_cache->names, GSIZE_TO_POINTER(inode)));
}

static void evict(const SideDir *dir, TreeState *files)
{
    g_autofree char *folder = side_dir_locate(dir, dir->folder);
    FOR_EACH_ENTRY (name, listed, files) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_auto(Descriptor) file = cancel_check(NULL) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
        posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED);
    }
}

static void find_twins(PageCache *page_cache, TreeState *of_base, TreeState *of_head)
{
    FOR_EACH_ENTRY (name, listed, of_base) {
        const struct stat *base = listed, *head = g_hash_table_lookup(of_head, name);
        if (!head || base->st_mode != head->st_mode || base->st_size < SMALLEST_TWIN)
            continue;
        Twin twin = {g_build_filename(page_cache->dirs[SIDE_BASE]->folder, name, NULL),
                     {base->st_mtim, head->st_mtim},
                     .inode = base->st_ino};
        g_ptr_array_add(page_cache->twins, g_memdup2(&twin, sizeof twin));
        g_hash_table_insert(page_cache->names, GSIZE_TO_POINTER(twin.inode),
                            GUINT_TO_POINTER(count_names(page_cache, twin.inode) + 1));
    }
}

PageCache *page_cache_new(SideDir *base, SideDir *head, GError **error)
{
    g_autoptr(PageCache) page_cache = g_new(PageCache, 1);
    *page_cache = (PageCache){.dirs = {base, head},
                              .twins = g_ptr_array_new_with_free_func(twin_free),
                              .names = g_hash_table_new(NULL, NULL),
                              .shared = g_ptr_array_new(),
                              .shelf = workspace_scratch(base->workspace, "set-aside", error)};
    base->page_cache = head->page_cache = page_cache;
    if (!page_cache->shelf)
        return NULL;

    /* A dirty page cannot be dropped, and writing it out later would disturb a timing. */
    g_auto(Descriptor) disk = open(page_cache->shelf, O_RDONLY | O_CLOEXEC);
    syncfs(disk);
    g_autoptr(TreeState) of_base = tree_state_unshared(base, head);
    g_autoptr(TreeState) of_head = tree_state_unshared(head, base);
    evict(base, of_base);
    evict(head, of_head);
    find_twins(page_cache, of_base, of_head);
    return cancel_check(error) ? g_steal_pointer(&page_cache) : NULL;
}

void page_cache_free(PageCache *page_cache)
{
    FOR_EACH_SIDE (side)
        page_cache->dirs[side]->page_cache = NULL;
    g_hash_table_unref(page_cache->names);
    g_ptr_array_unref(page_cache->twins);
    g_ptr_array_unref(page_cache->shared);
    g_clear_pointer(&page_cache->placement, placement_free);
    g_free(page_cache->shelf);
    g_free(page_cache);
}

static bool untouched(const Twin *twin, Side side, const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 &&
           file_nanoseconds(status.st_mtim) == file_nanoseconds(twin->modified[side]);
}

/* Only a file that was read is compared: a build folder holds gigabytes that no benchmark reads. */
static void compare_if_read(Twin *twin, const char *base_path, const char *head_path)
{
    if (twin->content != UNCOMPARED || !placement_is_cached(base_path))
        return;
    g_autoptr(GMappedFile) base = g_mapped_file_new(base_path, FALSE, NULL);
    g_autoptr(GMappedFile) head = g_mapped_file_new(head_path, FALSE, NULL);
    if (!base || !head)
        return;
    g_autoptr(GBytes) base_bytes = g_mapped_file_get_bytes(base);
    g_autoptr(GBytes) head_bytes = g_mapped_file_get_bytes(head);
    twin->content = g_bytes_equal(base_bytes, head_bytes) ? EQUAL : UNEQUAL;
}

/* Swaps two files, and keeps the time of the second one's folder, which build tools look at too. */
static bool exchange(const char *aside, const char *path, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    struct stat status;
    if (lstat(folder, &status) != 0)
        return fail_errno(error, "cannot read %s", folder);
    if (!own_exchange(aside, path, error))
        return false;
    own_set_times(folder, TIME_UNCHANGED, status.st_mtim, NULL); /* another user's keeps the new */
    return true;
}

/* A file is shared only if all of its hard links lie in the side dir. One that has another may be
 * the user's, whose times must not be changed. */
static bool can_share(const PageCache *page_cache, const Twin *twin, const char *base,
                      const char *head)
{
    struct stat ours, theirs;
    return twin->content == EQUAL && own_reaches(base) && own_reaches(head) &&
           lstat(base, &ours) == 0 && lstat(head, &theirs) == 0 && ours.st_ino == twin->inode &&
           ours.st_nlink == count_names(page_cache, twin->inode) &&
           ours.st_nlink == theirs.st_nlink;
}

/* Puts in `equal` the twins that were read, were never written, and can be shared. */
static void find_equal(PageCache *page_cache, GPtrArray *equal)
{
    FOR_EACH (Twin, twin, page_cache->twins) {
        g_autofree char *base = side_dir_locate(page_cache->dirs[SIDE_BASE], twin->path);
        g_autofree char *head = side_dir_locate(page_cache->dirs[SIDE_HEAD], twin->path);
        if (!untouched(twin, SIDE_BASE, base) || !untouched(twin, SIDE_HEAD, head))
            continue;
        compare_if_read(twin, base, head);
        if (can_share(page_cache, twin, base, head))
            g_ptr_array_add(equal, twin);
    }
}

bool page_cache_share(PageCache *page_cache, GError **error)
{
    g_autoptr(GPtrArray) equal = g_ptr_array_new();
    find_equal(page_cache, equal);
    page_cache->shown = SIDE_BASE;
    FOR_EACH (Twin, twin, equal) {
        g_autofree char *base = side_dir_locate(page_cache->dirs[SIDE_BASE], twin->path);
        g_autofree char *head = side_dir_locate(page_cache->dirs[SIDE_HEAD], twin->path);
        g_autofree char *aside =
            g_strdup_printf("%s/%u", page_cache->shelf, page_cache->shared->len);
        /* Not every file system can do this, and measuring goes on without. */
        if (own_link(base, aside, NULL) && exchange(aside, head, NULL)) {
            twin->set_aside = g_steal_pointer(&aside);
            g_ptr_array_add(page_cache->shared, twin);
        } else if (!own_remove(aside, error)) {
            return false;
        }
    }
    g_clear_pointer(&page_cache->placement, placement_free);
    page_cache->placement = placement_new(page_cache->dirs[SIDE_BASE], page_cache->dirs[SIDE_HEAD]);
    return cancel_check(error);
}

static void note_writes(PageCache *page_cache)
{
    FOR_EACH (Twin, twin, page_cache->shared) {
        FOR_EACH_SIDE (side) {
            g_autofree char *path = side_dir_locate(page_cache->dirs[side], twin->path);
            twin->written = twin->written || !untouched(twin, page_cache->shown, path);
        }
    }
}

static bool show_times(PageCache *page_cache, Side side, GError **error)
{
    note_writes(page_cache);
    page_cache->shown = side;
    FOR_EACH (const Twin, twin, page_cache->shared) {
        g_autofree char *path = side_dir_locate(page_cache->dirs[SIDE_BASE], twin->path);
        if (!twin->written && !own_set_times(path, TIME_UNCHANGED, twin->modified[side], error))
            return false;
    }
    return true;
}

bool page_cache_show_times(const SideDir *dir, GError **error)
{
    PageCache *page_cache = dir->page_cache;
    if (!page_cache || page_cache->dirs[page_cache->shown] == dir)
        return true;
    return show_times(page_cache, page_cache->shown == SIDE_BASE ? SIDE_HEAD : SIDE_BASE, error);
}

void page_cache_shuffle(PageCache *page_cache)
{
    placement_shuffle(page_cache->placement);
}

bool page_cache_unshare(PageCache *page_cache, GError **error)
{
    const Twin *written = NULL;
    bool restored = show_times(page_cache, SIDE_BASE, error);
    FOR_EACH (Twin, twin, page_cache->shared) {
        g_autofree char *aside = g_steal_pointer(&twin->set_aside);
        g_autofree char *head = side_dir_locate(page_cache->dirs[SIDE_HEAD], twin->path);
        written = twin->written ? twin : written;
        restored =
            restored && (twin->written ? own_move(aside, head, error)
                                       : exchange(aside, head, error) && own_remove(aside, error));
    }
    g_ptr_array_set_size(page_cache->shared, 0);
    if (!restored)
        return false;
    return !written || fail_with(error, ERROR_INVALID,
                                 "a timed run wrote to %s, which the sides shared because the "
                                 "warm-up only read it; raise `warmup`",
                                 written->path);
}
