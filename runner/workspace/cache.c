#include "runner/workspace/cache.h"

#include "gate/model/unit.h"
#include "runner/process/cancel.h"
#include "util/lines.h"
#include "util/list.h"
#include "util/log.h"
#include "util/own.h"
#include "util/variable.h"

#include <errno.h>
#include <stdint.h>
#include <sys/file.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define BLOCK 4096
#define RETRY_SECONDS 0.1

typedef struct {
    char *key, *note;
    guint64 size;
    gint64 used; /* microseconds since 1970 */
    bool in_use; /* since opening */
} Entry;

struct Cache {
    char *folder, *index;
    const CacheKind *kind;
    Descriptor lock;
    GHashTable *entries; /* by key */
    guint64 size, limit;
    bool grown;
};

static void entry_free(void *data)
{
    Entry *entry = data;
    g_free(entry->key);
    g_free(entry->note);
    g_free(entry);
}

void cache_free(Cache *cache)
{
    descriptor_close(&cache->lock);
    g_hash_table_unref(cache->entries);
    g_free(cache->folder);
    g_free(cache->index);
    g_free(cache);
}

guint64 cache_blocks(guint64 size)
{
    return (size + BLOCK - 1) / BLOCK * BLOCK;
}

char *cache_path(const Cache *cache, const char *key)
{
    return g_build_filename(cache->folder, key, NULL);
}

static void unlist(Cache *cache, const char *key)
{
    const Entry *entry = g_hash_table_lookup(cache->entries, key);
    cache->size -= entry ? entry->size : 0;
    g_hash_table_remove(cache->entries, key);
}

static void list(Cache *cache, Entry entry)
{
    unlist(cache, entry.key);
    cache->size += entry.size;
    g_hash_table_insert(cache->entries, entry.key, g_memdup2(&entry, sizeof entry));
}

void cache_put(Cache *cache, const char *key, guint64 size, const char *note)
{
    cache->grown = cache->grown || !g_hash_table_contains(cache->entries, key);
    list(cache,
         (Entry){g_strdup(key), g_strdup(note), cache_blocks(size), g_get_real_time(), true});
}

const char *cache_find(Cache *cache, const char *key)
{
    Entry *entry = g_hash_table_lookup(cache->entries, key);
    if (!entry)
        return NULL;
    entry->used = g_get_real_time();
    entry->in_use = true;
    return entry->note;
}

bool cache_drop(Cache *cache, const char *key, GError **error)
{
    g_autofree char *path = cache_path(cache, key);
    unlist(cache, key);
    return own_remove(path, error);
}

/* A line is "KEY SIZE USED NOTE". */
static bool read_entry(const char *path G_GNUC_UNUSED, size_t number G_GNUC_UNUSED,
                       const char *line, void *cache, GError **error G_GNUC_UNUSED)
{
    g_auto(GStrv) words = g_strsplit(line, " ", 4);
    if (g_strv_length(words) == 4)
        list(cache,
             (Entry){g_strdup(words[0]), g_strdup(words[3]), g_ascii_strtoull(words[1], NULL, 10),
                     g_ascii_strtoll(words[2], NULL, 10)});
    return true;
}

/* Keeps what is both on the disk and in the index. */
static bool reconcile(Cache *cache, GError **error)
{
    g_autoptr(GDir) files = g_dir_open(cache->folder, 0, error);
    g_autoptr(GHashTable) listed = g_steal_pointer(&cache->entries);
    cache->entries = g_hash_table_new_similar(listed);
    cache->size = 0;
    for (const char *key; files && (key = g_dir_read_name(files));) {
        g_autofree Entry *entry = NULL;
        if (g_hash_table_steal_extended(listed, key, NULL, (void **)&entry))
            list(cache, *entry);
        else if (!cache_drop(cache, key, error))
            return false;
    }
    return files;
}

guint64 cache_free_room(const char *folder)
{
    struct statvfs disk;
    bool known = statvfs(folder, &disk) == 0 && disk.f_blocks > 0;
    return known ? (guint64)disk.f_bavail * disk.f_frsize : G_MAXINT64;
}

static bool find_limit(Cache *cache, GError **error)
{
    const char *text = variable_get(cache->kind->variable);
    cache->limit = (cache_free_room(cache->folder) + cache->size) / 2;
    if (!text)
        return true;
    char *rest;
    double number = g_ascii_strtod(text, &rest);
    Unit unit = unit_parse(rest);
    if (rest == text || !(number >= 0) || (number > 0 && !g_str_equal(unit.name, UNIT_BYTES)))
        return fail(error, "%s: `%s` is not a size such as 200GB", cache->kind->variable, text);
    cache->limit = (guint64)MIN(number * unit.scale, (double)G_MAXINT64);
    return true;
}

Descriptor cache_await_lock(const char *folder, GError **error)
{
    g_autofree char *path = g_strconcat(folder, ".lock", NULL);
    g_auto(Descriptor) lock = own_lock_file(path, error);
    while (lock >= 0 && flock(lock, LOCK_EX | LOCK_NB) != 0) {
        if (errno != EWOULDBLOCK)
            return fail_errno(error, "cannot lock %s", path), -1;
        log_status("waiting for another gate to finish with %s", folder);
        if (!cancel_sleep(RETRY_SECONDS, error))
            return -1;
    }
    return g_steal_fd(&lock);
}

char *cache_root(GError **error)
{
    g_autofree char *named = g_build_filename(g_get_user_cache_dir(), "noisegate", NULL);
    g_autofree char *root = own_claim(named, error);
    return root && own_set_folder_mode(root, S_IRWXU, error) ? g_steal_pointer(&root) : NULL;
}

Cache *cache_open(const CacheKind *kind, GError **error)
{
    g_autofree char *root = cache_root(error);
    if (!root)
        return NULL;
    g_autoptr(Cache) cache = g_new(Cache, 1);
    *cache = (Cache){g_build_filename(root, kind->name, NULL),
                     g_strdup_printf("%s/%s.index", root, kind->name), kind, -1,
                     g_hash_table_new_full(g_str_hash, g_str_equal, NULL, entry_free)};
    bool opened =
        (cache->lock = cache_await_lock(cache->folder, error)) >= 0 &&
        own_folder(cache->folder, error) &&
        (access(cache->index, F_OK) != 0 || lines_read(cache->index, read_entry, cache, error)) &&
        reconcile(cache, error) && find_limit(cache, error);
    return opened ? g_steal_pointer(&cache) : NULL;
}

guint64 cache_limit(const Cache *cache)
{
    return cache->limit;
}

static int oldest_first(const void *left, const void *right)
{
    const Entry *a = left, *b = right;
    return a->in_use != b->in_use ? a->in_use - b->in_use : ORDER(a->used, b->used);
}

static GList *by_age(const Cache *cache)
{
    return g_list_sort(g_hash_table_get_values(cache->entries), oldest_first);
}

bool cache_clear(Cache *cache, bool *dropped, GError **error)
{
    *dropped = cache->size > 0;
    cache->limit = 0;
    return cache_save(cache, error);
}

bool cache_make_room(Cache *cache, guint64 size, GError **error)
{
    g_autoptr(GList) entries = by_age(cache);
    bool hopeless = cache_free_room(cache->folder) + cache->size < size;
    for (const GList *at = entries; at && !hopeless; at = at->next) {
        const Entry *entry = at->data;
        if (entry->in_use ||
            (cache->size + size <= cache->limit && size <= cache_free_room(cache->folder)))
            break;
        if (!cache_drop(cache, entry->key, error))
            return false;
    }
    g_autofree char *needed = g_format_size(size),
                    *left = g_format_size(cache_free_room(cache->folder));
    return size <= cache_free_room(cache->folder) ||
           fail(error, "%s do not fit in %s, where %s are free (%s)", needed, cache->folder, left,
                g_strerror(ENOSPC));
}

bool cache_save(Cache *cache, GError **error)
{
    g_autoptr(GList) entries = by_age(cache);
    g_autoptr(GString) index = g_string_new(NULL);
    bool overflows = false;
    for (const GList *at = entries; at; at = at->next) {
        const Entry *entry = at->data;
        overflows = overflows || (entry->in_use && cache->size > cache->limit);
        GTimeSpan lifetime = cache->kind->lifetime;
        if (cache->size <= cache->limit &&
            (!lifetime || g_get_real_time() - entry->used < lifetime))
            g_string_append_printf(index, "%s %ju %jd %s\n", entry->key, (uintmax_t)entry->size,
                                   (intmax_t)entry->used, entry->note);
        else if (!cache_drop(cache, entry->key, error))
            return false;
    }
    g_autofree char *limit = g_format_size(cache->limit);
    if (overflows)
        log_line("%s keeps no more than %s for the next run; %s sets that", cache->folder, limit,
                 cache->kind->variable);
    /* After a power cut, the index must not vouch for bytes that never reached the disk. */
    return (!cache->grown || cache->kind->checksummed || syncfs(cache->lock) == 0 ||
            fail_errno(error, "cannot write %s", cache->folder)) &&
           own_write(cache->index, index->str, index->len, error);
}
