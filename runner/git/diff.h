#pragma once

#include <glib.h>

/* The hunks of a unified diff of two texts. Empty for equal texts. */
char *diff_texts(const char *before, const char *after);

/* The set of the numbers of the lines of `after` that are new, or follow some that were removed. */
GHashTable *diff_changed_lines(const char *before, const char *after);

/* The number that a line of `after` has in `before`, or 0 if it is new. */
guint diff_former_line(const char *before, const char *after, guint line);
