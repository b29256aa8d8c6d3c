#pragma once

#include <glib.h>

/* The hunks of a unified diff of two texts, cut short after `most_lines`. Empty for equal texts. */
char *diff_texts(const char *before, const char *after, guint most_lines);
