/* The files of a side's tree at one moment, to tell later what a command did to them. */
#pragma once

#include "runner/workspace/workspace.h"

#include <sys/stat.h>

typedef GHashTable TreeState; /* a path in the tree, to its struct stat */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TreeState, g_hash_table_unref)

/* Of an entered side dir. Git's own files, bytecode and what cannot be read are left out. */
TreeState *tree_state_new(const SideDir *dir);

/* The paths of those that have been written, replaced or removed since, in order. */
GStrv tree_state_changed(TreeState *state, const SideDir *dir);
