#include "runner/workspace/placement.h"

#include "runner/workspace/tree_state.h"
#include "util/list.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct {
    const SideDir *dir;
    char *path; /* below the fixed path */
    gint64 modified;
    GByteArray *pages; /* 1 for each that was cached */
} CachedFile;

struct Placement {
    GPtrArray *files;
    GRand *coin;
};

static void cached_file_free(void *data)
{
    CachedFile *file = data;
    g_free(file->path);
    g_byte_array_unref(file->pages);
    g_free(file);
}

/* A byte for each page, as from mincore. NULL if none is cached. */
static GByteArray *cached_pages(const char *path)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    size_t length = file ? g_mapped_file_get_length(file) : 0, page = getpagesize();
    g_autoptr(GByteArray) pages =
        g_byte_array_set_size(g_byte_array_new(), (length + page - 1) / page);
    bool any = length && mincore(g_mapped_file_get_contents(file), length, pages->data) == 0 &&
               memchr(pages->data, 1, pages->len);
    return any ? g_steal_pointer(&pages) : NULL;
}

bool placement_is_cached(const char *path)
{
    g_autoptr(GByteArray) pages = cached_pages(path);
    return pages;
}

static void note_files(GPtrArray *cached, const SideDir *dir, const SideDir *other)
{
    g_autoptr(TreeState) files = tree_state_unshared(dir, other);
    FOR_EACH_ENTRY (name, listed, files) {
        g_autofree char *fixed = g_build_filename(dir->folder, name, NULL);
        g_autofree char *path = side_dir_locate(dir, fixed);
        CachedFile file = {dir, .modified = file_nanoseconds(((struct stat *)listed)->st_mtim)};
        if (!(file.pages = cached_pages(path)))
            continue;
        file.path = g_steal_pointer(&fixed);
        g_ptr_array_add(cached, g_memdup2(&file, sizeof file));
    }
}

Placement *placement_new(const SideDir *base, const SideDir *head)
{
    Placement placement = {g_ptr_array_new_with_free_func(cached_file_free),
                           g_rand_new_with_seed(1)};
    note_files(placement.files, base, head);
    note_files(placement.files, head, base);
    /* A dirty page cannot be dropped, and a warm-up may have compiled code. */
    g_auto(Descriptor) disk = open(workspace_root(base->workspace), O_RDONLY | O_CLOEXEC);
    syncfs(disk);
    return g_memdup2(&placement, sizeof placement);
}

void placement_free(Placement *placement)
{
    g_ptr_array_unref(placement->files);
    g_rand_free(placement->coin);
    g_free(placement);
}

/* A file that the runs write anew gets new pages by itself, and is not opened. */
static Descriptor open_unchanged(const CachedFile *file)
{
    g_autofree char *path = side_dir_locate(file->dir, file->path);
    struct stat status;
    bool unchanged =
        lstat(path, &status) == 0 && file_nanoseconds(status.st_mtim) == file->modified;
    return unchanged ? open(path, O_RDONLY | O_CLOEXEC) : -1;
}

typedef enum { STEP_DROP, STEP_ASK, STEP_READ, STEP_COUNT } Step;

static void take_step(const CachedFile *file, Step step)
{
    g_auto(Descriptor) opened = open_unchanged(file);
    if (step == STEP_DROP) {
        posix_fadvise(opened, 0, 0, POSIX_FADV_DONTNEED);
        return;
    }
    char block[1 << 16];
    size_t page = getpagesize(), most = MAX(sizeof block / page, 1);
    for (size_t at = 0, count; opened >= 0 && at < file->pages->len; at += MAX(count, 1)) {
        for (count = 0; count < most && at + count < file->pages->len; count++) {
            if (!file->pages->data[at + count])
                break;
        }
        off_t start = (off_t)(at * page);
        if (count && step == STEP_ASK)
            posix_fadvise(opened, start, (off_t)(count * page), POSIX_FADV_WILLNEED);
        else if (count && pread(opened, block, MIN(count * page, sizeof block), start) <= 0)
            return;
    }
}

/* All pages are asked for before any is waited for, so that the disk reads them side by side. */
void placement_shuffle(Placement *placement)
{
    void **files = placement->files->pdata;
    for (Step step = STEP_DROP; step < STEP_COUNT; step++) {
        for (gint32 left = (gint32)placement->files->len; left > 0; left--) {
            gint32 at = g_rand_int_range(placement->coin, 0, left);
            void *file = files[at];
            files[at] = files[left - 1];
            take_step(files[left - 1] = file, step);
        }
    }
}
