/* Files or folders that are kept from run to run, below $XDG_CACHE_HOME/noisegate, within a limit
 * on their size. The least recently used go first.
 *
 * An entry has a key, which is its file name, and a note: one line by which its maker tells whether
 * it is still good. An index lists the entries, and cache_save writes it. Whatever it does not
 * list, such as half of a copy that a killed run left, is removed on opening.
 *
 * One process at a time has a cache open. After that another may remove any entry, so take a link
 * to it or a copy of it first. */
#pragma once

#include "util/file.h"

typedef struct Cache Cache;

typedef struct {
    const char *name;
    /* The environment variable that may set the limit, as in "200GB". Otherwise the limit is half
     * of the room that the disk would have without this cache. */
    const char *variable;
    GTimeSpan lifetime; /* an entry that is unused for so long is dropped; 0 for never */
    bool checksummed;   /* entries reveal their own damage, so they need no sync to the disk */
} CacheKind;

/* $XDG_CACHE_HOME/noisegate, made, claimed as ours, and closed to other users. The workspaces lie
 * there too. */
char *cache_root(GError **error);

/* The bytes that are free on the disk of `folder`. */
guint64 cache_free_room(const char *folder);

Cache *cache_open(const CacheKind *kind, GError **error);
guint64 cache_limit(const Cache *cache);

/* Drops entries until the limit is kept, even ones that were just used, and writes the index. */
bool cache_save(Cache *cache, GError **error);

/* The same with a limit of 0. `*dropped` tells whether there were any entries. */
bool cache_clear(Cache *cache, bool *dropped, GError **error);
void cache_free(Cache *cache);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cache, cache_free)

/* Where an entry is, or is to be made. */
char *cache_path(const Cache *cache, const char *key);

/* The entry's note, or NULL if there is none. It counts as used. */
const char *cache_find(Cache *cache, const char *key);

/* Lists what has been made at the key's path, or gives an entry a new note. */
void cache_put(Cache *cache, const char *key, guint64 size, const char *note);
bool cache_drop(Cache *cache, const char *key, GError **error);

/* Drops entries that were not used since opening, until `size` more bytes are within the limit and
 * fit on the disk. It fails only if they do not fit on the disk. */
bool cache_make_room(Cache *cache, guint64 size, GError **error);

/* What `size` bytes take on a disk, which stores whole blocks. */
guint64 cache_blocks(guint64 size);

/* Waits for the lock on FOLDER.lock, which closing the result gives up; or -1. */
Descriptor cache_await_lock(const char *folder, GError **error);
