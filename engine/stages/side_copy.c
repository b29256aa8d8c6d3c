#include "engine/stages/side_copy.h"

#include "engine/stages/checkout.h"
#include "runner/python/virtualenv.h"
#include "runner/workspace/inputs.h"
#include "runner/workspace/tree_state.h"
#include "util/list.h"
#include "util/own.h"

typedef struct {
    const SideDir *dir;
    const Inputs *inputs;
    GHashTable *newer;
} Omissions;

/* The same path from the tree, or NULL if it lies elsewhere in the side dir. */
static const char *in_tree(const SideDir *dir, const char *path)
{
    return path_below(path_below(dir->folder, dir->tree), path);
}

static bool is_input(const char *path, const void *data)
{
    const Omissions *omissions = data;
    const char *name = in_tree(omissions->dir, path);
    return name && omissions->inputs && inputs_is_linked(omissions->inputs, omissions->dir, name);
}

bool side_copy_save(const Pipeline *pipeline, const SideDir *dir, ArchiveWriter *archive,
                    GError **error)
{
    g_autofree char *folder = side_dir_locate(dir, dir->folder);
    ArchiveFilter filter = {is_input, &(Omissions){dir, pipeline->inputs}};
    return side_archive_add(archive, dir->name, folder, filter, error);
}

bool side_copy_write(const Pipeline *pipeline, const SideDir *dir, const char *path,
                     const char *label, GError **error)
{
    g_autofree char *folder = side_dir_locate(dir, dir->folder);
    ArchiveFilter filter = {is_input, &(Omissions){dir, pipeline->inputs}};
    return side_archive_write(path, label, folder, filter, error);
}

bool side_copy_restore(Pipeline *pipeline, SideDir *dir, ArchiveReader *archive, GError **error)
{
    if (!side_archive_extract(archive, dir->folder, (ArchiveFilter){0}, error))
        return false;
    virtualenv_use(dir);
    return (!pipeline->repository || repository_lend(pipeline->repository, dir->tree, error)) &&
           link_inputs(pipeline, dir, error);
}

SideDir *side_copy_open(Pipeline *pipeline, const char *name, Side side, GError **error)
{
    const char *kept = pipeline->builds[side].archive;
    g_autofree char *path = workspace_new_path(pipeline->workspace);
    if (!kept && !side_copy_write(pipeline, pipeline->dirs[side], path, "{}", error))
        return NULL;
    g_autoptr(ArchiveReader) archive = side_archive_open(kept ? kept : path, error);
    SideDir *copy = archive ? open_side(pipeline, name, side, error) : NULL;
    return copy && side_copy_restore(pipeline, copy, archive, error) && own_remove(path, error)
               ? copy
               : NULL;
}

/* What an overlay must not replace: the newer files, and the fresh checkout's .git folders. A .git
 * that only the archive has was made by the build, so it is extracted. */
static bool is_checked_out(const char *path, const void *data)
{
    const Omissions *omissions = data;
    const char *name = in_tree(omissions->dir, path);
    g_autofree char *git =
        name && g_str_has_suffix(path, "/.git") ? side_dir_locate(omissions->dir, name) : NULL;
    return name && (g_hash_table_contains(omissions->newer, name) ||
                    (git && g_file_test(git, G_FILE_TEST_EXISTS)));
}

bool side_copy_overlay(SideDir *dir, const char *path, char *const *newer, GError **error)
{
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH_TEXT (name, newer)
        g_hash_table_add(names, (char *)name);
    ArchiveFilter filter = {is_checked_out, &(Omissions){dir, .newer = names}};
    g_autoptr(ArchiveReader) archive = side_archive_open(path, error);
    return archive && side_archive_extract(archive, dir->folder, filter, error);
}

bool side_copy_digest(const char *path, Digest *sum, GError **error)
{
    g_autoptr(ArchiveReader) archive = side_archive_open(path, error);
    return archive && side_archive_digest(archive, (ArchiveFilter){is_bookkeeping}, sum, error);
}
