#include "runner/probes/output/written_files.h"

#include "util/list.h"
#include "util/own.h"

struct WrittenFiles {
    char *tree;
    GStrv globs;
    GHashTable *before; /* from list_files */
};

typedef struct {
    GHashTable *found;
    const char *root;
} Listing;

static bool note_file(const char *path, const char *relative, const struct stat *link G_GNUC_UNUSED,
                      void *data, GError **error G_GNUC_UNUSED)
{
    Listing *listing = data;
    struct stat status;
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode)) {
        gint64 changed = file_nanoseconds(status.st_ctim);
        g_hash_table_insert(listing->found, g_build_filename(listing->root, relative, NULL),
                            g_memdup2(&changed, sizeof changed));
    }
    return true;
}

/* Each file's path, to the time of its last change. */
static GHashTable *list_files(const char *tree, char *const *globs, GError **error)
{
    g_autoptr(GHashTable) found = table_by_text(g_free);
    FOR_EACH_TEXT (glob, globs) {
        g_auto(GStrv) matches = file_glob(tree, glob);
        FOR_EACH_TEXT (match, matches) {
            g_autofree char *path = g_build_filename(tree, match, NULL);
            if (!file_walk(path, note_file, &(Listing){found, match}, error))
                return NULL;
        }
    }
    return g_steal_pointer(&found);
}

WrittenFiles *written_files_watch(const char *tree, char *const *globs, GError **error)
{
    GHashTable *before = list_files(tree, globs, error);
    if (!before)
        return NULL;
    if (g_hash_table_size(before))
        file_await_tick();
    return g_memdup2(&(WrittenFiles){g_strdup(tree), g_strdupv((GStrv)globs), before},
                     sizeof(WrittenFiles));
}

static GStrv list_written(const WrittenFiles *files, char *const *globs, GError **error)
{
    g_autoptr(GHashTable) after = list_files(files->tree, globs, error);
    if (!after)
        return NULL;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    FOR_EACH_ENTRY (path, changed, after) {
        const gint64 *earlier = g_hash_table_lookup(files->before, path);
        if (!earlier || !g_int64_equal(earlier, changed))
            g_strv_builder_add(builder, path);
    }
    GStrv written = g_strv_builder_end(builder);
    qsort(written, g_strv_length(written), sizeof *written, list_by_text);
    return written;
}

GStrv written_files_list(const WrittenFiles *files, GError **error)
{
    FOR_EACH_TEXT (glob, files->globs) {
        g_auto(GStrv) written = list_written(files, (char *[]){(char *)glob, NULL}, error);
        if (!written)
            return NULL;
        if (!*written) {
            fail(error, "the run wrote no file that matches `%s` in `output:`", glob);
            return NULL;
        }
    }
    return list_written(files, files->globs, error);
}

/* Failing to remove a file is harmless: it counts again only if the next run changes it. */
void written_files_tidy(const WrittenFiles *files)
{
    g_auto(GStrv) written = list_written(files, files->globs, NULL);
    FOR_EACH_TEXT (name, written) {
        g_autofree char *path = g_build_filename(files->tree, name, NULL);
        g_autofree char *real = path_resolve_folders(path);
        if (!g_hash_table_contains(files->before, name) && own_reaches(real))
            own_remove(real, NULL);
    }
}

void written_files_free(WrittenFiles *files)
{
    g_free(files->tree);
    g_strfreev(files->globs);
    g_hash_table_unref(files->before);
    g_free(files);
}
