/* Models and data that git ignores, brought from the user's work tree into each side.
 *
 * Each file is copied once (runner/workspace/copies.h), and every side gets a hard link to the
 * copy. The sides then map the same pages, a program that resolves the path and writes beside it
 * stays on its own side, and none can write to the original. */
#pragma once

#include "runner/workspace/workspace.h"

#define INPUT_FILES_LIMIT 1000000

typedef struct Inputs Inputs;

/* Copies the files that the globs name below `root`, and all in the folders that they name,
 * following symbolic links. Each match gets a fingerprint of its content, but a glob with very many
 * gets one for them all. */
Inputs *inputs_open(Workspace *workspace, const char *root, char *const *globs, Facts *fingerprints,
                    GError **error);

/* After the workspace is closed. */
void inputs_close(Inputs *inputs);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Inputs, inputs_close)

/* A file that the tree has already stays as it is, and so does the absence of one in `tracked`. */
bool inputs_link(const Inputs *inputs, const char *tree, char *const *tracked, GError **error);

/* The paths whose copies have been changed since they were made. */
GStrv inputs_damaged(const Inputs *inputs, GError **error);
