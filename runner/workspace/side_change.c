#include "runner/workspace/side_change.h"

#include "util/list.h"
#include "util/own.h"

static void add_with_folders(GHashTable *names, const char *name)
{
    for (const char *end = strchr(name, '\0'); end; end = memrchr(name, '/', end - name))
        g_hash_table_add(names, g_strndup(name, end - name));
}

static bool is_left_out(const char *name, const void *changed)
{
    return *name && !g_hash_table_contains((GHashTable *)changed, name);
}

bool side_change_write(const char *folder, TreeState *before, TreeState *after, BuildRecord *record,
                       const char *path, GError **error)
{
    g_autoptr(GHashTable) changed = table_by_text(NULL);
    g_autoptr(GStrvBuilder) gone = g_strv_builder_new();
    FOR_EACH_ENTRY (name, listed, after) {
        const struct stat *then = g_hash_table_lookup(before, name), *now = listed;
        if (!then || then->st_mode != now->st_mode || !tree_state_holds(then, now))
            add_with_folders(changed, name);
    }
    FOR_EACH_ENTRY (old, then, before) {
        if (!tree_state_holds(then, g_hash_table_lookup(after, old)))
            g_strv_builder_add(gone, old);
    }
    g_strfreev(record->gone);
    record->gone = g_strv_builder_end(gone);
    if (!g_hash_table_size(changed))
        return true;

    g_autofree char *label = build_record_label(record);
    return side_archive_write(path, label, folder, (ArchiveFilter){is_left_out, changed}, error);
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
    g_autoptr(TreeState) listing = tree_state_of(folder, (ArchiveFilter){0});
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
