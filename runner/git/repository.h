/* The user's repository, which is only ever read.
 *
 * Whatever has to be written (fetched objects, a snapshot of uncommitted work) goes to a repository
 * of our own that borrows the user's objects and lasts until repository_close. Commits are named by
 * their full ids in hex. Paths are relative to the root, and reach into submodules.
 *
 * No answer is a guess. If a shallow clone lacks a commit that could change it, and that cannot be
 * fetched, the error says how to get the commit. */
#pragma once

#include "gate/model/result.h"

typedef struct Repository Repository;

/* The repository that `folder` is in, at any depth. */
Repository *repository_open(const char *folder, GError **error);
void repository_close(Repository *repository);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Repository, repository_close)

/* The root of the user's work tree; NULL for a bare repository. */
const char *repository_directory(const Repository *repository);

/* What names the project that `folder` is in: the URL of its origin, without credentials, else the
 * path of its main work tree. NULL outside a repository. It writes nothing, anywhere. */
char *repository_identity(const char *folder);

/* The web page that an identity stands for, or NULL. */
char *repository_web_url(const char *identity);

/* With `commits`, those that are missing are fetched from the origin from now on. Missing files,
 * submodules and LFS content always are, as git would. `header` ("Authorization: ...") is sent to
 * `url` and what lies below it, and nowhere else. Both may be NULL. */
void repository_allow_fetch(Repository *repository, bool commits, const char *header,
                            const char *url);

/* From now on, a submodule that no glob names is neither fetched nor read nor checked out. Naming
 * one includes those inside it, and those that it is in. NULL names all. */
void repository_choose_submodules(Repository *repository, char *const *globs);

/* History */

/* Sets the commit, parents, time, subject and, if `name` is a branch, the branch. `revision` is
 * part of a record, or comes from record_new(&revision_type). */
bool repository_resolve(Repository *repository, const char *name, Revision *revision,
                        GError **error);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Revision, record_free)

/* The name of the default branch, or NULL if nothing in the clone tells. */
char *repository_default_branch(const Repository *repository);

/* The newest commit that `commit` shares with `branch`, here or on any remote. */
char *repository_merge_base(Repository *repository, const char *branch, const char *commit,
                            GError **error);

/* The newest commit that `head` has in common with any of the `bases`, or NULL. */
bool repository_shared_commit(Repository *repository, char *const *bases, const char *head,
                              char **shared, GError **error);

/* A commit is its own ancestor. */
bool repository_is_ancestor(Repository *repository, const char *ancestor, const char *commit,
                            bool *answer, GError **error);

/* The whole messages of base..head, newest first, as UTF-8. */
GStrv repository_messages(Repository *repository, const char *base, const char *head,
                          GError **error);

/* The first commit that `trunk` has too, going back from `tip` by first parents. NULL with no error
 * if there is none. */
char *repository_fork_point(Repository *repository, const char *trunk, const char *tip,
                            GError **error);

/* Sides */

/* Fixes a side's files: the commit's or, if it is `dirty`, the work tree's as they are now, with
 * untracked files but without ignored ones. The functions below need it. */
bool repository_set_side(Repository *repository, Side side, const Revision *revision,
                         GError **error);

/* Follows symbolic links inside the tree. If there is no such file, it is true and `*bytes` is
 * NULL. */
bool repository_read(Repository *repository, Side side, const char *path, size_t limit,
                     GString **bytes, GError **error);

/* The same in any commit, which is fetched if it has to and may be. */
bool repository_read_at(Repository *repository, const char *commit, const char *path, size_t limit,
                        GString **bytes, GError **error);

/* Every file of a side, and those that differ between the sides. */
GStrv repository_paths(Repository *repository, Side side, GError **error);
GStrv repository_changed(Repository *repository, GError **error);

/* Files that a checkout takes from another commit than its own. */
typedef struct {
    char *const *patterns; /* for path_matches */
    const char *commit;    /* NULL for the head side */
} Overlay;

/* Makes the empty `folder` a repository that holds the side's files, whole. */
bool repository_checkout(Repository *repository, Side side, const Overlay *overlay,
                         const char *folder, GError **error);

/* A text that is the same for two checkouts only if they hold the same commit, tags and files. The
 * file `ignored`, at the root, may differ. */
char *repository_describe_checkout(Repository *repository, Side side, const Overlay *overlay,
                                   const char *ignored, GError **error);

/* Points a copy of an earlier checkout at the objects of this repository. */
bool repository_lend(Repository *repository, const char *folder, GError **error);

/* Marks files of a checkout as unchanged, so that editing them does not make git call it dirty. */
bool checkout_overlook_edits(const char *folder, char *const *paths, GError **error);
