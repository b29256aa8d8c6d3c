/* Models and data that git ignores, linked from the user's work tree into each side.
 *
 * Each file gets a hard link. Both sides then map the same pages, and a program that resolves the
 * path and writes beside it stays on its own side. A symbolic link is the fall-back, as across file
 * systems. Either way a program can write through to the original, so a keeper watches them. */
#pragma once

#include "util/error.h"
#include "util/facts.h"

#define INPUT_FILES_LIMIT 1000000

typedef struct Inputs Inputs;

/* The files that the globs name below `root`, and all in the folders that they name, following
 * symbolic links. Each match gets a fingerprint of its content, but a glob with very many gets one
 * for them all. */
Inputs *inputs_find(const char *root, char *const *globs, Facts *fingerprints, GError **error);
void inputs_free(Inputs *inputs);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Inputs, inputs_free)

/* A file that the tree has already stays as it is, and so does the absence of one in `tracked`. */
bool inputs_link(const Inputs *inputs, const char *tree, char *const *tracked, GError **error);

/* The originals that have been written or removed, or have come to be, since they were found. */
GStrv inputs_changed(const Inputs *inputs);

/* Undoes the writes to them, as far as runner/workspace/keeper.h can, and keeps them no longer. */
void inputs_restore(Inputs *inputs);
