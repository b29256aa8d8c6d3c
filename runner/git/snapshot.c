/* Fixes which files a side has. Uncommitted work becomes a tree of what `git add --all` would
 * stage. The user's index is changed only in memory, and the new objects go to our own
 * repository. */
#include "runner/git/internal.h"

static bool snapshot_take(Repository *repository, git_oid *tree, GError **error);

/* Pins a submodule at its HEAD, or at a snapshot if it has uncommitted work of its own. */
static bool stage_submodule(Repository *repository, git_index *index, git_index_entry entry,
                            GError **error)
{
    g_autofree char *link =
        g_build_filename(git_repository_workdir(repository->user), entry.path, ".git", NULL);
    if (!g_file_test(link, G_FILE_TEST_EXISTS))
        return true;
    Repository *submodule = submodule_open(repository, entry.path, NULL, error);
    if (!submodule)
        return false;
    if (!submodule->user)
        return fail(error, "%s leads to no repository", link);
    git_oid files;
    g_autoptr(git_commit) head = NULL;
    return snapshot_take(submodule, &files, error) &&
           succeeds(git_reference_name_to_id(&entry.id, submodule->user, "HEAD"), error) &&
           succeeds(git_commit_lookup(&head, submodule->own, &entry.id), error) &&
           (git_oid_equal(&files, git_commit_tree_id(head)) ||
            commit_from_tree(submodule, &files, &entry.id, error)) &&
           succeeds(git_index_add(index, &entry), error);
}

static bool stage_file(Repository *repository, git_index *index, const git_diff_delta *delta,
                       GError **error)
{
    const char *path = delta->new_file.path;
    g_autofree char *file = g_build_filename(git_repository_workdir(repository->user), path, NULL);
    const git_index_entry *staged = git_index_get_bypath(index, path, 0);
    bool absent = delta->new_file.mode == 0;
    bool nested_repository = g_str_has_suffix(path, "/");
    bool sparse = absent && staged && (staged->flags_extended & GIT_INDEX_ENTRY_SKIP_WORKTREE);
    if (nested_repository || sparse || (staged && lfs_points_to(repository, &staged->id, file)))
        return true;
    return succeeds(
        absent ? git_index_remove_bypath(index, path) : git_index_add_bypath(index, path), error);
}

static bool snapshot_take(Repository *repository, git_oid *tree, GError **error)
{
    git_diff_options options = GIT_DIFF_OPTIONS_INIT;
    options.flags =
        GIT_DIFF_INCLUDE_TYPECHANGE | GIT_DIFF_INCLUDE_UNTRACKED | GIT_DIFF_RECURSE_UNTRACKED_DIRS;
    options.ignore_submodules = GIT_SUBMODULE_IGNORE_ALL;
    g_autoptr(git_index) index = NULL;
    g_autoptr(git_diff) diff = NULL;
    if (git_repository_is_bare(repository->user))
        return fail(error, "a bare repository has no work tree");
    if (git_repository_index(&index, repository->user) < 0)
        return fail(error,
                    "%s; a split, sparse or unhashed index cannot be read, so unset "
                    "core.splitIndex, index.sparse and index.skipHash, or commit",
                    libgit2_error());
    if (!succeeds(git_diff_index_to_workdir(&diff, repository->user, index, &options), error))
        return false;

    for (size_t i = 0; i < git_diff_num_deltas(diff); i++) {
        if (!stage_file(repository, index, git_diff_get_delta(diff, i), error))
            return false;
    }
    for (size_t i = 0; i < git_index_entrycount(index); i++) {
        const git_index_entry *entry = git_index_get_byindex(index, i);
        if (entry->mode == GIT_FILEMODE_COMMIT &&
            !stage_submodule(repository, index, *entry, error))
            return false;
    }
    return succeeds(git_index_write_tree_to(tree, index, repository->own), error);
}

bool repository_set_side(Repository *repository, Side side, const Revision *revision,
                         GError **error)
{
    g_autoptr(git_commit) commit = commit_named(repository, revision->commit, 1, error);
    if (!commit)
        return false;
    repository->sides[side].commit = *git_commit_id(commit);
    repository->sides[side].tree = *git_commit_tree_id(commit);
    return !revision->dirty || snapshot_take(repository, &repository->sides[side].tree, error) ||
           fail_within(error, "cannot read the uncommitted work: ");
}
