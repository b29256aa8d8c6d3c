/* What the files of this folder share. libgit2 does everything but fetch. That is left to git,
 * since libgit2 cannot fetch into shallow or partial clones, or use credential helpers or LFS. */
#pragma once

#include "runner/git/repository.h"
#include "runner/workspace/workspace.h"

#include <git2.h>

/* A submodule is a Repository too, below the one that pins it. */
struct Repository {
    git_repository *user; /* NULL for a submodule that the user never cloned */
    git_repository *own;  /* bare; objects are read and written here */
    char *url;            /* where missing objects come from; may be NULL */
    bool partial;         /* a commit may be there without its files */

    Repository *root;
    char *prefix;              /* "" or "third_party/zlib/" */
    GHashTable *submodules;    /* path to Repository */
    GHashTable *sound_objects; /* the hashes of LFS content that has been checked */

    /* In the root alone. */
    Workspace *workspace;
    char *directory;
    GStrv chosen; /* globs of submodules; NULL for all */
    bool fetch_commits;
    char *header, *header_url;
    struct {
        git_oid commit, tree;
    } sides[SIDE_COUNT];
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_blob, git_blob_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_commit, git_commit_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_config, git_config_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_config_iterator, git_config_iterator_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_diff, git_diff_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_index, git_index_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_object, git_object_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_odb, git_odb_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_reference, git_reference_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_reference_iterator, git_reference_iterator_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_repository, git_repository_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_signature, git_signature_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_tree, git_tree_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_tree_entry, git_tree_entry_free)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(git_buf, git_buf_dispose)

/* Whether a libgit2 call succeeded. If not, `error` is libgit2's. */
#define succeeds(status, error) ((status) >= 0 || fail(error, "%s", libgit2_error()))
const char *libgit2_error(void);

/* An id in hex, valid to the end of the enclosing block. */
#define ID_LENGTH 40
#define hex(id) git_oid_tostr((char[ID_LENGTH + 1]){0}, ID_LENGTH + 1, id)

/* repository.c */

git_repository *user_repository_open(const char *folder, GError **error);

/* Takes `user`. A NULL parent makes a root. */
Repository *repository_new(git_repository *user, Repository *parent, const char *path,
                           GError **error);

/* A new repository that reads the objects of `lender`, if any, and is shallow where that is. */
git_repository *borrower_new(const char *folder, bool bare, git_repository *lender, GError **error);

bool object_exists(const Repository *repository, const git_oid *id);

/* settings.c */

/* NULL if it is empty or not set. `git` may be NULL. */
char *setting_get(git_repository *git, const char *name);

/* The settings whose names match a regular expression, in order. A name may come up twice. */
Facts *settings_matching(git_config *config, const char *pattern);
Facts *local_settings(git_repository *git, const char *pattern);

/* Where the repository fetches from, or NULL. */
char *origin_url(git_repository *git);

/* identity.c */

char *url_without_credentials(const char *url);

/* fetch.c */

/* Runs git on our own repository, with the means to reach the origin. */
bool fetch_run(Repository *repository, const char *const *arguments, GError **error);

/* Commits with their files, and `depth` generations of history if the clone is shallow. */
bool fetch_commits(Repository *repository, char *const *ids, guint depth, GError **error);
bool fetch_ref(Repository *repository, const char *name, git_oid *id, GError **error);

/* The trees and blobs that a partial clone lacks, by their ids in hex. */
bool fetch_objects(Repository *repository, const GPtrArray *ids, GError **error);

/* revision.c */

/* Fetches the commit if it has to and may. `name` is an id in hex. */
git_commit *commit_named(Repository *repository, const char *name, guint depth, GError **error);
git_commit *commit_load(Repository *repository, const git_oid *id, guint depth, GError **error);

/* The parent that the commit names, also where the clone ends. False if it has no more. */
bool commit_parent(const git_commit *commit, guint index, git_oid *parent);
char *commit_message(const git_commit *commit);

/* Fails for a commit that a clone lacks, with the fix. */
bool commit_missing(const Repository *repository, const git_oid *id, GError **error);

/* A commit that no branch holds, for where git wants one and there is only a tree. */
bool commit_from_tree(Repository *repository, const git_oid *tree, git_oid *commit, GError **error);

/* tree.c */

/* A commit's tree or a tree, with everything below it fetched if the clone is partial. */
git_tree *tree_load(Repository *repository, const git_oid *id, GError **error);

/* One delta for each path that differs. A NULL tree is an empty one. */
git_diff *tree_diff(Repository *repository, git_tree *from, git_tree *to, GError **error);

/* As repository_read. */
bool tree_read(Repository *repository, git_tree *tree, const char *path, size_t limit,
               GString **bytes, GError **error);

/* submodule.c */

/* What `tree` pins at `path`, fetched if need be. `*pinned` is left NULL where the folder stays
 * empty: the submodule is not chosen, or is not there and is undeclared or has `update = none`. */
bool submodule_load(Repository *parent, git_tree *tree, const char *path, const git_oid *pin,
                    Repository **submodule, git_tree **pinned, GError **error);

/* The submodule at `path`, which `parent` owns. `name` may be NULL. */
Repository *submodule_open(Repository *parent, const char *path, const char *name, GError **error);

/* lfs.c */

/* Replaces the pointers in a fresh checkout by their content. */
bool lfs_fill(Repository *repository, git_repository *checkout, git_index *index, GError **error);

/* Whether the blob is an LFS pointer to what the file holds. */
bool lfs_points_to(Repository *repository, const git_oid *blob, const char *file);
