#pragma once

#include "util/error.h"

/* As own_remove_while, with many threads: on a disk that discards blocks as they are freed,
 * deleting a file is a wait of milliseconds. `proceed` is called from all of them. */
bool remove_tree(const char *root, bool (*proceed)(GError **), GError **error);
