#include "runner/workspace/side_change.h"

#include "util/list.h"
#include "util/own.h"

#define FOR_EACH_ENTRY(name, status, listing)                                                      \
    GHashTableIter name##_at;                                                                      \
    g_hash_table_iter_init(&name##_at, listing);                                                   \
    for (void *name, *status; g_hash_table_iter_next(&name##_at, &name, &status);)

Listing *listing_new(const char *folder, ArchiveFilter filter)
{
    Listing *listing = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(FTS) walk =
        fts_open((char *[]){(char *)folder, NULL}, FTS_PHYSICAL | FTS_NOCHDIR | FTS_XDEV, NULL);
    for (FTSENT *entry; walk && (entry = fts_read(walk));) {
        const char *name = path_below(folder, entry->fts_path);
        if (filter.skips && filter.skips(name, filter.data))
            fts_set(walk, entry, FTS_SKIP);
        else if (entry->fts_info != FTS_NS)
            g_hash_table_insert(listing, g_strdup(name),
                                g_memdup2(entry->fts_statp, sizeof *entry->fts_statp));
    }
    file_await_tick();
    return listing;
}

static bool is_same(const struct stat *then, const struct stat *now)
{
    return then && now && then->st_mode == now->st_mode &&
           (S_ISDIR(now->st_mode) ||
            (then->st_ino == now->st_ino && then->st_size == now->st_size &&
             file_nanoseconds(then->st_mtim) == file_nanoseconds(now->st_mtim)));
}

static void add_with_folders(GHashTable *names, const char *name)
{
    for (const char *end = strchr(name, '\0'); end; end = memrchr(name, '/', end - name))
        g_hash_table_add(names, g_strndup(name, end - name));
}

static bool is_left_out(const char *name, const void *changed)
{
    return *name && !g_hash_table_contains((GHashTable *)changed, name);
}

bool side_change_write(const char *folder, Listing *before, Listing *after, BuildRecord *record,
                       const char *path, GError **error)
{
    g_autoptr(GHashTable) changed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GStrvBuilder) gone = g_strv_builder_new();
    FOR_EACH_ENTRY (name, now, after) {
        if (!is_same(g_hash_table_lookup(before, name), now))
            add_with_folders(changed, name);
    }
    FOR_EACH_ENTRY (old, then, before) {
        const struct stat *now = g_hash_table_lookup(after, old);
        if (!now || (!S_ISDIR(now->st_mode) && !is_same(then, now)))
            g_strv_builder_add(gone, old);
    }
    g_strfreev(record->gone);
    record->gone = g_strv_builder_end(gone);
    if (!g_hash_table_size(changed))
        return true;

    g_autofree char *label = build_record_label(record);
    g_auto(Descriptor) file = own_create(path, S_IRUSR | S_IWUSR, error);
    g_autoptr(ArchiveWriter) archive =
        file < 0 ? NULL : side_archive_create(file, path, label, error);
    return archive &&
           side_archive_add(archive, "change", folder, (ArchiveFilter){is_left_out, changed},
                            error) &&
           side_archive_finish(archive, error);
}

bool side_change_apply(const char *folder, ArchiveReader *archive, const BuildRecord *record,
                       GError **error)
{
    FOR_EACH_TEXT (name, record->gone) {
        g_autofree char *path = g_canonicalize_filename(name, folder);
        if (path_below(folder, path) && own_reaches(path) && !own_remove(path, error))
            return false;
    }
    return side_archive_extract(archive, folder, (ArchiveFilter){0}, error);
}

bool side_change_backdate(const char *folder, gint64 from, gint64 until, GError **error)
{
    g_autoptr(Listing) listing = listing_new(folder, (ArchiveFilter){0});
    struct timespec time = {from / G_USEC_PER_SEC, from % G_USEC_PER_SEC * 1000};
    FOR_EACH_ENTRY (name, listed, listing) {
        const struct stat *status = listed;
        gint64 written = file_nanoseconds(status->st_mtim) / 1000;
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (S_ISREG(status->st_mode) && status->st_nlink == 1 && written > from &&
            written <= until && !own_set_times(path, TIME_UNCHANGED, time, error))
            return false;
    }
    return true;
}
