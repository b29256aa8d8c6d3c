/* Reading a side's files from its tree, without a checkout. */
#include "runner/git/internal.h"

#define MOST_LINKS 8

/* Adds the objects below a tree that are missing. What a missing tree holds comes with it. */
static void find_missing(Repository *repository, const git_oid *id, GPtrArray *missing)
{
    g_autoptr(git_tree) tree = NULL;
    if (git_tree_lookup(&tree, repository->own, id) < 0)
        g_ptr_array_add(missing, g_strdup(hex(id)));
    for (size_t i = 0; tree && i < git_tree_entrycount(tree); i++) {
        const git_tree_entry *entry = git_tree_entry_byindex(tree, i);
        const git_oid *below = git_tree_entry_id(entry);
        if (git_tree_entry_type(entry) == GIT_OBJECT_TREE)
            find_missing(repository, below, missing);
        else if (git_tree_entry_type(entry) == GIT_OBJECT_BLOB && !object_exists(repository, below))
            g_ptr_array_add(missing, g_strdup(hex(below)));
    }
}

static bool complete(Repository *repository, const git_oid *tree, GError **error)
{
    g_autoptr(GPtrArray) missing = g_ptr_array_new_with_free_func(g_free);
    find_missing(repository, tree, missing);
    return fetch_objects(repository, missing, error) ||
           fail_within(error,
                       "this partial clone lacks %u of the files (`git fetch --refetch "
                       "--no-filter` gets them): ",
                       missing->len);
}

git_tree *tree_load(Repository *repository, const git_oid *id, GError **error)
{
    g_autoptr(git_commit) commit = NULL;
    git_tree *tree = NULL;
    if (git_commit_lookup(&commit, repository->own, id) == 0)
        id = git_commit_tree_id(commit);
    bool loaded = (!repository->partial || complete(repository, id, error)) &&
                  succeeds(git_tree_lookup(&tree, repository->own, id), error);
    return loaded ? tree : NULL;
}

git_diff *tree_diff(Repository *repository, git_tree *from, git_tree *to, GError **error)
{
    git_diff_options options = GIT_DIFF_OPTIONS_INIT;
    options.flags = GIT_DIFF_INCLUDE_TYPECHANGE;
    options.ignore_submodules = GIT_SUBMODULE_IGNORE_NONE;
    git_diff *diff = NULL;
    return succeeds(git_diff_tree_to_tree(&diff, repository->own, from, to, &options), error)
               ? diff
               : NULL;
}

static bool blob_read(Repository *repository, const git_oid *id, const char *path, size_t limit,
                      GString **bytes, GError **error)
{
    g_autoptr(git_odb) objects = NULL;
    g_autoptr(git_blob) blob = NULL;
    size_t size = 0;
    git_object_t type;
    if (!succeeds(git_repository_odb(&objects, repository->own), error) ||
        !succeeds(git_odb_read_header(&size, &type, objects, id), error))
        return false;
    if (size > limit) {
        g_autofree char *most = g_format_size_full(limit, G_FORMAT_SIZE_IEC_UNITS);
        return fail(error, "%s is larger than the limit of %s", path, most);
    }
    if (!succeeds(git_blob_lookup(&blob, repository->own, id), error))
        return false;
    *bytes = g_string_new_len(git_blob_rawcontent(blob), (gssize)size);
    return true;
}

bool tree_read(Repository *repository, git_tree *tree, const char *path, size_t limit,
               GString **bytes, GError **error)
{
    g_autofree char *rooted = g_canonicalize_filename(path, "/");
    *bytes = NULL;
    for (int links = 0; links < MOST_LINKS; links++) {
        g_autoptr(git_tree_entry) entry = NULL;
        g_autoptr(GString) content = NULL;
        int status = git_tree_entry_bypath(&entry, tree, rooted + 1);
        if (status < 0)
            return status == GIT_ENOTFOUND || succeeds(status, error);
        if (git_tree_entry_type(entry) != GIT_OBJECT_BLOB)
            return fail(error, "%s is a folder", path);
        if (!blob_read(repository, git_tree_entry_id(entry), path, limit, &content, error))
            return false;
        if (git_tree_entry_filemode(entry) != GIT_FILEMODE_LINK) {
            *bytes = g_steal_pointer(&content);
            return true;
        }
        g_autofree char *folder = g_path_get_dirname(rooted);
        g_free(rooted);
        rooted = g_canonicalize_filename(content->str, folder);
    }
    return fail(error, "%s is a loop of symbolic links", path);
}

bool repository_read(Repository *repository, Side side, const char *path, size_t limit,
                     GString **bytes, GError **error)
{
    g_autoptr(git_tree) tree = tree_load(repository, &repository->sides[side].tree, error);
    return tree && tree_read(repository, tree, path, limit, bytes, error);
}

bool repository_read_at(Repository *repository, const char *commit, const char *path, size_t limit,
                        GString **bytes, GError **error)
{
    g_autoptr(git_commit) loaded = commit_named(repository, commit, 1, error);
    g_autoptr(git_tree) tree = loaded ? tree_load(repository, git_commit_id(loaded), error) : NULL;
    return tree && tree_read(repository, tree, path, limit, bytes, error);
}
