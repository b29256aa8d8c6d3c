/* What a folder holds at one moment, to tell later what a command did to it. */
#pragma once

#include "runner/workspace/side_archive.h"
#include "runner/workspace/workspace.h"

typedef GHashTable TreeState; /* a path below the folder, to its struct stat */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TreeState, g_hash_table_unref)

/* What cannot be read is left out. */
TreeState *tree_state_of(const char *folder, ArchiveFilter filter);

/* Whether a folder is still one, or anything else is still unwritten. `now` may be NULL. */
bool tree_state_holds(const struct stat *then, const struct stat *now);

/* A filter for git's own files and for bytecode, which only follow from other files. */
bool is_bookkeeping(const char *path, const void *data);

/* Of the tree of an entered side dir, without those. */
TreeState *tree_state_new(const SideDir *dir);

/* Whether it had a file of that name, which has been written, replaced or removed since. */
bool tree_state_lost(TreeState *state, const SideDir *dir, const char *name);

/* The names of all such files, in order. */
GStrv tree_state_changed(TreeState *state, const SideDir *dir);

/* Of a whole side dir's regular files, but for those that are one file with the `other`'s, as
 * inputs are. */
TreeState *tree_state_unshared(const SideDir *dir, const SideDir *other);
