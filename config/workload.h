/* Which of a project's files are its benchmarks, as against the code that they measure. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Adds a glob for each file that shell text may name. The globs are for text_matches, on a path
 * from the root with a slash before it. */
void workload_add_named(GStrv *globs, const char *commands);

/* Whether a word in the path starts with "bench". */
bool workload_by_name(const char *path);

/* Whether the file is in the language of a harness that is known here, and whether its text defines
 * a benchmark for one. */
bool workload_may_define(const char *path);
bool workload_defines(const char *text);
