/* Models and data that git ignores, brought from the user's work tree into each side.
 *
 * Each file is copied once (runner/workspace/copies.h), and every side gets a hard link to the
 * copy. The sides then map the same pages, a program that resolves the path and writes beside it
 * stays on its own side, and none can write to the original. */
#pragma once

#include "runner/workspace/workspace.h"

typedef struct Inputs Inputs;

/* Copies the files that `places` name, and all files in the folders that they name, following
 * symbolic links. A place with a value is a path in a tree, and the value says where its data lies.
 * A place with an empty value is a glob below `root`.
 *
 * Each match gets an entry in `fingerprints`, but a glob with very many matches gets one for them
 * all. With `optional`, what is missing is passed over. */
Inputs *inputs_open(Workspace *workspace, const char *root, const Facts *places, bool optional,
                    Facts *fingerprints, GError **error);

/* After the workspace is closed. */
void inputs_close(Inputs *inputs);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Inputs, inputs_close)

/* Links the copies into `tree`. It replaces no file that is there. Nor does it add one of the
 * `tracked` paths, which a side may have deleted on purpose. */
bool inputs_link(const Inputs *inputs, const char *tree, char *const *tracked, GError **error);

/* Whether this file of the tree is one that inputs_link put there. */
bool inputs_is_linked(const Inputs *inputs, const SideDir *dir, const char *path);

/* The paths whose copies have been changed since they were made. */
GStrv inputs_damaged(const Inputs *inputs, GError **error);
