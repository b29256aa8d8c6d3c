#include "runner/workspace/copies.h"

#include "runner/process/cancel.h"
#include "runner/workspace/cache.h"
#include "util/list.h"
#include "util/log.h"
#include "util/outputs.h"
#include "util/own.h"

#include <fcntl.h>
#include <linux/fs.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <xxhash.h>

#define BLOCK_BYTES (256 << 10)

G_DEFINE_AUTOPTR_CLEANUP_FUNC(XXH3_state_t, XXH3_freeState)

static const CacheKind inputs = {"inputs", "NOISEGATE_INPUTS_LIMIT"};

struct Copy {
    char *original, *key;
    struct stat status; /* the original's, from before it was read */
    guint64 size;
    Digest digest;
    char *pin; /* a link in the workspace, which no other gate can take out of the cache */
    ino_t inode;
    gint64 good_at; /* the ctime that it had when it was last known to be good */
    enum { COPY_UNCHECKED, COPY_GOOD, COPY_DAMAGED } state;
};

struct Copies {
    GHashTable *by_original;
    GPtrArray *all;
};

static void copy_free(void *data)
{
    Copy *copy = data;
    free(copy->original);
    g_free(copy->key);
    g_free(copy->pin);
    g_free(copy);
}

Copies *copies_new(void)
{
    Copies copies = {g_hash_table_new(g_str_hash, g_str_equal),
                     g_ptr_array_new_with_free_func(copy_free)};
    return g_memdup2(&copies, sizeof copies);
}

Copy *copies_add(Copies *copies, const char *original, GError **error)
{
    g_autofree char *real = realpath(original, NULL);
    struct stat status;
    if (!real || stat(real, &status) != 0)
        return fail_errno(error, "cannot read %s", original), NULL;
    Copy *copy = g_hash_table_lookup(copies->by_original, real);
    if (copy || !outputs_note_read(real, error))
        return copy;
    copy = g_new0(Copy, 1);
    copy->key = digest_hex(digest_text(real, 0));
    copy->original = g_steal_pointer(&real);
    copy->status = status;
    g_hash_table_insert(copies->by_original, copy->original, copy);
    g_ptr_array_add(copies->all, copy);
    return copy;
}

Digest copy_digest(const Copy *copy)
{
    return copy->digest;
}

guint64 copy_size(const Copy *copy)
{
    return copy->size;
}

static mode_t mode_of(const Copy *copy)
{
    return (copy->status.st_mode & ACCESSPERMS) | S_IRUSR;
}

/* Hashes all of `from`, and writes it to `to` unless that is -1. */
static bool pour(const Copy *copy, Descriptor from, Descriptor to, Digest *digest, GError **error)
{
    g_autoptr(XXH3_state_t) hash = XXH3_createState();
    g_autofree char *block = g_malloc(BLOCK_BYTES);
    XXH3_128bits_reset(hash);
    ssize_t count;
    while ((count = read(from, block, BLOCK_BYTES)) > 0) {
        XXH3_128bits_update(hash, block, count);
        if (to >= 0 && !descriptor_write(to, block, count))
            return fail_errno(error, "cannot copy %s", copy->original);
        log_status("%s %s", to >= 0 ? "copying" : "checking the copy of", copy->original);
        if (!cancel_check(error))
            return false;
    }
    XXH128_hash_t sum = XXH3_128bits_digest(hash);
    *digest = (Digest){sum.high64, sum.low64};
    return count == 0 || fail_errno(error, "cannot read %s or its copy", copy->original);
}

static bool check(Copy *copy, const char *path, bool *damaged, GError **error)
{
    g_auto(Descriptor) file = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    struct stat now;
    *damaged = file < 0 || fstat(file, &now) != 0 || now.st_mode != (S_IFREG | mode_of(copy)) ||
               (guint64)now.st_size != copy->size ||
               now.st_mtim.tv_sec != copy->status.st_mtim.tv_sec;
    if (*damaged || file_nanoseconds(now.st_ctim) == copy->good_at)
        return true;
    Digest digest;
    if (!pour(copy, file, -1, &digest, error))
        return false;
    *damaged = !digest_equal(digest, copy->digest);
    copy->good_at = *damaged ? 0 : file_nanoseconds(now.st_ctim);
    return true;
}

bool copy_check(Copy *copy, bool *damaged, GError **error)
{
    if (!check(copy, copy->pin, damaged, error))
        return false;
    copy->state = *damaged ? COPY_DAMAGED : COPY_GOOD;
    return true;
}

static gint64 changed_at(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 ? file_nanoseconds(status.st_ctim) : -1;
}

/* A new link moves the ctime. A copy that was good before it is still good after. */
static bool link_from(Copy *copy, const char *from, const char *to, GError **error)
{
    bool good = changed_at(from) == copy->good_at;
    if (!own_link(from, to, error))
        return false;
    copy->good_at = good ? changed_at(from) : 0;
    return true;
}

bool copy_link(Copy *copy, const char *path, GError **error)
{
    return link_from(copy, copy->pin, path, error);
}

bool copy_is_at(const Copy *copy, const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && status.st_ino == copy->inode;
}

/* A copy's note in the cache starts with this text, which changes when the original does. */
static char *stamp_original(const Copy *copy)
{
    const struct stat *status = &copy->status;
    return g_strdup_printf("%jx %jx %jx %jx ", (uintmax_t)status->st_ino,
                           (uintmax_t)status->st_size, (uintmax_t)file_nanoseconds(status->st_mtim),
                           (uintmax_t)file_nanoseconds(status->st_ctim));
}

static void put(Cache *cache, const Copy *copy)
{
    g_autofree char *stamp = stamp_original(copy);
    g_autofree char *note = g_strdup_printf("%s%jx %jx %jx %jx", stamp, (uintmax_t)copy->size,
                                            (uintmax_t)copy->digest.high,
                                            (uintmax_t)copy->digest.low, (uintmax_t)copy->good_at);
    cache_put(cache, copy->key, copy->size, note);
}

/* Sets `*found` if an earlier run left a good copy, and drops any other. */
static bool find(Cache *cache, Copy *copy, bool *found, GError **error)
{
    g_autofree char *stamp = stamp_original(copy), *path = cache_path(cache, copy->key);
    const char *note = cache_find(cache, copy->key);
    bool damaged = true;
    if (note && g_str_has_prefix(note, stamp)) {
        char *rest = (char *)note + strlen(stamp);
        copy->size = g_ascii_strtoull(rest, &rest, 16);
        copy->digest.high = g_ascii_strtoull(rest, &rest, 16);
        copy->digest.low = g_ascii_strtoull(rest, &rest, 16);
        copy->good_at = g_ascii_strtoll(rest, &rest, 16);
        if (!check(copy, path, &damaged, error))
            return false;
    }
    *found = !damaged;
    return *found || !note || cache_drop(cache, copy->key, error);
}

typedef struct {
    Cache *cache;
    guint64 remaining; /* bytes of the copies that are still to be made */
    bool has_room;     /* for them all */
} Batch;

/* A reflink takes no room, so room is asked for only once a file has to be written out. */
static bool fill(Batch *batch, Copy *copy, Descriptor from, Descriptor to, GError **error)
{
    if (ioctl(to, FICLONE, from) == 0)
        return pour(copy, to, -1, &copy->digest, error);
    g_autoptr(GError) cause = NULL;
    if (!batch->has_room && !cache_make_room(batch->cache, batch->remaining, &cause))
        return fail(error,
                    "cannot copy them: %s. To use data where it is, leave it out of `inputs:` "
                    "and give its path in `env:`",
                    cause->message);
    batch->has_room = true;
    return pour(copy, from, to, &copy->digest, error);
}

/* If the original is edited while it is copied, both sides still get the same bytes, and the next
 * run copies it again. */
static bool make(Batch *batch, Copy *copy, GError **error)
{
    g_autofree char *path = cache_path(batch->cache, copy->key);
    g_auto(Descriptor) from = open(copy->original, O_RDONLY | O_CLOEXEC);
    if (from < 0)
        return fail_errno(error, "cannot read %s", copy->original);
    fcntl(from, F_SETFL, O_NOATIME); /* allowed to its owner alone */
    g_auto(Descriptor) to = own_create(path, S_IRUSR | S_IWUSR, error);
    if (to < 0 || !fill(batch, copy, from, to, error))
        return false;
    struct stat made;
    if (fchmod(to, mode_of(copy)) != 0 ||
        futimens(to, (struct timespec[]){TIME_UNCHANGED, copy->status.st_mtim}) != 0 ||
        fstat(to, &made) != 0)
        return fail_errno(error, "cannot copy %s", copy->original);
    copy->size = made.st_size;
    copy->good_at = file_nanoseconds(made.st_ctim);
    batch->remaining -= cache_blocks(copy->status.st_size);
    put(batch->cache, copy);
    return true;
}

static bool make_missing(Cache *cache, const GPtrArray *all, GError **error)
{
    Batch batch = {cache};
    g_autoptr(GPtrArray) missing = g_ptr_array_new();
    FOR_EACH (Copy, copy, all) {
        bool found;
        if (!find(cache, copy, &found, error))
            return false;
        if (found)
            continue;
        g_ptr_array_add(missing, copy);
        batch.remaining += cache_blocks(copy->status.st_size);
    }
    g_autofree char *size = g_format_size(batch.remaining);
    if (missing->len)
        log_line("copying %u of the input files, %s", missing->len, size);
    FOR_EACH (Copy, copy, missing) {
        if (!make(&batch, copy, error)) {
            cache_drop(cache, copy->key, NULL); /* or else the next run does */
            return false;
        }
    }
    return true;
}

static bool pin_all(const Cache *cache, const GPtrArray *all, Workspace *workspace, GError **error)
{
    g_autofree char *pins = workspace_scratch(workspace, "inputs", error);
    FOR_EACH (Copy, copy, pins ? all : NULL) {
        g_autofree char *path = cache_path(cache, copy->key);
        struct stat status;
        copy->pin = g_build_filename(pins, copy->key, NULL);
        copy->inode = lstat(path, &status) == 0 ? status.st_ino : 0;
        if (!link_from(copy, path, copy->pin, error))
            return false;
    }
    return pins;
}

bool copies_make(Copies *copies, Workspace *workspace, GError **error)
{
    g_autoptr(Cache) cache = cache_open(&inputs, error);
    if (!cache)
        return false;
    bool made =
        make_missing(cache, copies->all, error) && pin_all(cache, copies->all, workspace, error);
    return cache_save(cache, made ? error : NULL) && made;
}

/* Tells the cache what copy_check found. A good copy that still has other links is in use by
 * another gate, which may yet write to it, so the cache is not told of that one. */
static bool record_state(Cache *cache, Copy *copy, GError **error)
{
    g_autofree char *path = cache_path(cache, copy->key);
    struct stat status;
    if (lstat(path, &status) != 0 || status.st_ino != copy->inode)
        return true;
    if (copy->state == COPY_DAMAGED)
        return cache_drop(cache, copy->key, error);
    copy->good_at = file_nanoseconds(status.st_ctim);
    if (copy->state == COPY_GOOD && status.st_nlink == 1)
        put(cache, copy);
    return true;
}

static bool record_states(const GPtrArray *all, GError **error)
{
    g_autoptr(Cache) cache = cache_open(&inputs, error);
    FOR_EACH (Copy, copy, cache ? all : NULL) {
        if (!record_state(cache, copy, error))
            return false;
    }
    return cache && cache_save(cache, error);
}

void copies_close(Copies *copies)
{
    g_autoptr(GError) error = NULL;
    const Copy *first = list_at(copies->all, 0);
    if (first && first->state != COPY_UNCHECKED && !record_states(copies->all, &error))
        log_line("warning: the next run has to check the inputs' copies: %s", error->message);
    g_hash_table_unref(copies->by_original);
    g_ptr_array_unref(copies->all);
    g_free(copies);
}
