/* The paths that differ between two trees. Where a submodule's pin moved, its changed files are
 * listed, so that `ignore:` can tell a change of its sources from one of its documents. */
#include "runner/git/internal.h"

static bool add_changes(Repository *repository, git_tree *from, git_tree *to, GStrvBuilder *paths,
                        GError **error);

static bool add_delta(Repository *repository, git_tree *from, git_tree *to,
                      const git_diff_delta *delta, GStrvBuilder *paths, GError **error)
{
    const git_diff_file *old = &delta->old_file, *new = &delta->new_file;
    Repository *submodule = NULL;
    g_autoptr(git_tree) old_pin = NULL;
    g_autoptr(git_tree) new_pin = NULL;
    if ((old->mode == GIT_FILEMODE_COMMIT &&
         !submodule_load(repository, from, old->path, &old->id, &submodule, &old_pin, error)) ||
        (new->mode == GIT_FILEMODE_COMMIT &&
         !submodule_load(repository, to, new->path, &new->id, &submodule, &new_pin, error)))
        return false;
    g_autofree char *path = g_strconcat(repository->prefix, new->path, NULL);
    if ((old->mode && !old_pin) || (new->mode && !new_pin))
        g_strv_builder_add(paths, path);
    return (!old_pin && !new_pin) || add_changes(submodule, old_pin, new_pin, paths, error);
}

static bool add_changes(Repository *repository, git_tree *from, git_tree *to, GStrvBuilder *paths,
                        GError **error)
{
    g_autoptr(git_diff) diff = tree_diff(repository, from, to, error);
    if (!diff)
        return false;
    for (size_t i = 0; i < git_diff_num_deltas(diff); i++) {
        if (!add_delta(repository, from, to, git_diff_get_delta(diff, i), paths, error))
            return false;
    }
    return true;
}

static GStrv changes(Repository *repository, git_tree *from, Side side, GError **error)
{
    g_autoptr(git_tree) to = tree_load(repository, &repository->sides[side].tree, error);
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    return to && add_changes(repository, from, to, paths, error) ? g_strv_builder_end(paths) : NULL;
}

GStrv repository_paths(Repository *repository, Side side, GError **error)
{
    return changes(repository, NULL, side, error);
}

GStrv repository_changed(Repository *repository, GError **error)
{
    g_autoptr(git_tree) base = tree_load(repository, &repository->sides[SIDE_BASE].tree, error);
    return base ? changes(repository, base, SIDE_HEAD, error) : NULL;
}
