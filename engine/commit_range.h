/* The line of commits that `bisect` or `backfill` walks. */
#pragma once

#include "runner/git/repository.h"

/* A list of Revision from `oldest` to `newest`, each a parent of the next. It follows first parents
 * wherever they lead to `oldest`. */
GPtrArray *commit_range(Repository *repository, const char *oldest, const char *newest,
                        GError **error);

/* The parent through which that line passes. */
const char *commit_range_parent(Repository *repository, const Revision *revision,
                                const char *oldest, GError **error);
