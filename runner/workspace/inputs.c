#include "runner/workspace/inputs.h"

#include "runner/process/cancel.h"
#include "runner/workspace/keeper.h"
#include "util/file.h"
#include "util/list.h"
#include "util/log.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <unistd.h>
#include <xxhash.h>

#define MOST_FINGERPRINTS 1000

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FTS, fts_close)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XXH3_state_t, XXH3_freeState)

struct Inputs {
    char *root;
    GStrv globs;
    GTree *files; /* path below the root, to a text that changes when the file does */
    Keeper *keeper;
};

static int by_path(const void *a, const void *b, G_GNUC_UNUSED void *data)
{
    return strcmp(a, b);
}

static GTree *files_new(void)
{
    return g_tree_new_full(by_path, NULL, g_free, g_free);
}

/* Without the time of last status change, which making a link sets. */
static char *stamp(const struct stat *status)
{
    return g_strdup_printf("%ju %jd %o %jd.%ld", (uintmax_t)status->st_ino,
                           (intmax_t)status->st_size, status->st_mode,
                           (intmax_t)status->st_mtim.tv_sec, status->st_mtim.tv_nsec);
}

static bool list_files(const char *root, const char *match, GTree *files, GError **error)
{
    g_autofree char *start = g_canonicalize_filename(match, root);
    size_t skipped = strlen(root) + 1;
    if (!g_str_has_prefix(start, root) || start[skipped - 1] != '/')
        return fail(error, "%s is not inside the work tree; a symbolic link to it may be", match);
    g_autoptr(FTS) walk = fts_open((char *[]){start, NULL}, FTS_LOGICAL, NULL);
    for (FTSENT *entry; walk && (entry = fts_read(walk));) {
        const char *path = entry->fts_path + skipped;
        if (entry->fts_info == FTS_SLNONE && entry->fts_level == FTS_ROOTLEVEL)
            return fail(error, "%s is a symbolic link to nothing", path);
        if (entry->fts_errno && entry->fts_info != FTS_SLNONE)
            return fail(error, "cannot read %s: %s", path, g_strerror(entry->fts_errno));
        if (g_str_equal(entry->fts_name, ".git"))
            fts_set(walk, entry, FTS_SKIP);
        else if (entry->fts_info == FTS_F)
            g_tree_replace(files, g_strdup(path), stamp(entry->fts_statp));
        if (g_tree_nnodes(files) > INPUT_FILES_LIMIT)
            return fail(error, "%s holds more than the limit of %d files", match,
                        INPUT_FILES_LIMIT);
    }
    return walk || fail_errno(error, "cannot read %s", match);
}

#define FOR_EACH_FILE(node, files)                                                                 \
    for (GTreeNode *node = g_tree_node_first(files); node; node = g_tree_node_next(node))

static bool hash_file(XXH3_state_t *hash, const char *path, guint64 *size, GError **error)
{
    g_auto(Descriptor) fd = open(path, O_RDONLY | O_CLOEXEC);
    char block[1 << 17];
    ssize_t count = -1;
    while (fd >= 0 && (count = read(fd, block, sizeof block)) > 0) {
        XXH3_128bits_update(hash, block, count);
        *size += count;
        log_status("fingerprinting %s", path);
        if (!cancel_check(error))
            return false;
    }
    return count == 0 || fail_errno(error, "cannot read %s", path);
}

/* For one file, what `xxh128sum` prints. A folder's covers the names too. */
static char *fingerprint(const char *root, const char *match, GTree *files, GError **error)
{
    g_autoptr(XXH3_state_t) hash = XXH3_createState();
    XXH3_128bits_reset(hash);
    guint64 size = 0;
    FOR_EACH_FILE (node, files) {
        const char *name = g_tree_node_key(node);
        g_autofree char *path = g_build_filename(root, name, NULL);
        if (!g_str_has_suffix(match, name))
            XXH3_128bits_update(hash, name, strlen(name) + 1);
        if (!hash_file(hash, path, &size, error))
            return NULL;
    }
    XXH128_hash_t digest = XXH3_128bits_digest(hash);
    return g_strdup_printf("xxh128:%016jx%016jx (%ju bytes)", (uintmax_t)digest.high64,
                           (uintmax_t)digest.low64, (uintmax_t)size);
}

static bool add_matches(Inputs *inputs, const char *name, char *const *matches, Facts *fingerprints,
                        GError **error)
{
    g_autoptr(GTree) files = files_new();
    FOR_EACH_TEXT (match, matches) {
        if (!list_files(inputs->root, match, files, error))
            return false;
    }
    g_autofree char *print = fingerprint(inputs->root, name, files, error);
    if (!print)
        return false;
    facts_set(fingerprints, name, print);
    FOR_EACH_FILE (node, files)
        g_tree_replace(inputs->files, g_strdup(g_tree_node_key(node)),
                       g_strdup(g_tree_node_value(node)));
    return true;
}

static bool add_glob(Inputs *inputs, const char *glob, Facts *fingerprints, GError **error)
{
    g_auto(GStrv) matches = file_glob(inputs->root, glob);
    if (strv_empty(matches))
        return fail(error, "`%s` matches nothing in %s", glob, inputs->root);
    if (g_strv_length(matches) > MOST_FINGERPRINTS / g_strv_length(inputs->globs))
        return add_matches(inputs, glob, matches, fingerprints, error);
    FOR_EACH_TEXT (match, matches) {
        if (!add_matches(inputs, match, (char *[]){(char *)match, NULL}, fingerprints, error))
            return false;
    }
    return true;
}

static bool start_keeping(Inputs *inputs, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    FOR_EACH_FILE (node, inputs->files) {
        g_autofree char *path = g_build_filename(inputs->root, g_tree_node_key(node), NULL);
        g_strv_builder_add(builder, path);
    }
    g_auto(GStrv) paths = g_strv_builder_end(builder);
    inputs->keeper = keeper_start(paths, error);
    return inputs->keeper;
}

Inputs *inputs_find(const char *root, char *const *globs, Facts *fingerprints, GError **error)
{
    g_autoptr(Inputs) inputs = g_new(Inputs, 1);
    *inputs = (Inputs){g_strdup(root), g_strdupv((GStrv)globs), files_new()};
    FOR_EACH_TEXT (glob, globs) {
        if (!add_glob(inputs, glob, fingerprints, error))
            return NULL;
    }
    return start_keeping(inputs, error) ? g_steal_pointer(&inputs) : NULL;
}

void inputs_restore(Inputs *inputs)
{
    g_clear_pointer(&inputs->keeper, keeper_finish);
}

void inputs_free(Inputs *inputs)
{
    inputs_restore(inputs);
    g_free(inputs->root);
    g_strfreev(inputs->globs);
    g_tree_unref(inputs->files);
    g_free(inputs);
}

bool inputs_link(const Inputs *inputs, const char *tree, char *const *tracked, GError **error)
{
    g_autoptr(GHashTable) skipped = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH_TEXT (path, tracked)
        g_hash_table_add(skipped, (char *)path);
    FOR_EACH_FILE (node, inputs->files) {
        if (g_hash_table_contains(skipped, g_tree_node_key(node)))
            continue;
        g_autofree char *original = g_build_filename(inputs->root, g_tree_node_key(node), NULL);
        g_autofree char *link = g_build_filename(tree, g_tree_node_key(node), NULL);
        g_autofree char *folder = g_path_get_dirname(link);
        if (!folder_make(folder, error))
            return false;
        if (linkat(AT_FDCWD, original, AT_FDCWD, link, AT_SYMLINK_FOLLOW) != 0 &&
            symlink(original, link) != 0 && errno != EEXIST)
            return fail_errno(error, "cannot link %s", original);
    }
    return true;
}

GStrv inputs_changed(const Inputs *inputs)
{
    g_autoptr(GTree) now = files_new();
    FOR_EACH_TEXT (glob, inputs->globs) {
        g_auto(GStrv) matches = file_glob(inputs->root, glob);
        FOR_EACH_TEXT (match, matches)
            list_files(inputs->root, match, now, NULL);
    }
    g_autoptr(GStrvBuilder) changed = g_strv_builder_new();
    FOR_EACH_FILE (node, inputs->files) {
        const char *path = g_tree_node_key(node);
        if (g_strcmp0(g_tree_node_value(node), g_tree_lookup(now, path)) != 0)
            g_strv_builder_add(changed, path);
        g_tree_remove(now, path);
    }
    FOR_EACH_FILE (node, now)
        g_strv_builder_add(changed, g_tree_node_key(node));
    return g_strv_builder_end(changed);
}
