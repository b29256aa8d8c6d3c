/* Finding the files that one run wrote, so that what an earlier run left is never taken for them.
 *
 * A file that the run created in one of our own folders is removed afterwards. Any other stays, and
 * counts only if the run has changed it. A folder that cannot be listed is an error, since a
 * difference might hide in it. */
#pragma once

#include "util/error.h"

typedef struct WrittenFiles WrittenFiles;

/* Before the run: notes what `globs` name below `tree`, folders' files included. */
WrittenFiles *written_files_watch(const char *tree, char *const *globs, GError **error);

/* After it: the paths that it wrote, below `tree`. A glob that names none of them is an error. */
GStrv written_files_list(const WrittenFiles *files, GError **error);

/* Removes those that it created, where they are ours. */
void written_files_tidy(const WrittenFiles *files);

void written_files_free(WrittenFiles *files);
