/* What the commands that measure old commits need to know about them. */
#pragma once

#include "config/config.h"
#include "runner/git/repository.h"

/* A list of Revision from `oldest` to `newest`, each a parent of the next. It follows first parents
 * wherever they lead to `oldest`. */
GPtrArray *commit_range(Repository *repository, const char *oldest, const char *newest,
                        GError **error);

/* The parent through which that line passes. */
const char *commit_range_parent(Repository *repository, const Revision *revision,
                                const char *oldest, GError **error);

/* Where the branch that ends at `tip` left the history of `trunk`. NULL with no error if it shares
 * none of it. */
char *commit_range_fork(Repository *repository, const char *tip, const char *trunk, GError **error);

/* One definition of the benchmarks, for every commit: they are often newer than what they measure.
 */
typedef struct {
    char *revision; /* the option's argument, and then the commit whose harness files are used */
    Config *config;
} Yardstick;

/* Without the option, takes `newest` if its config has `benchmark` (NULL for any), and else HEAD.
 * A file at `config_path` replaces the commit's config, and the work tree's stands in for none. */
bool yardstick_choose(Yardstick *yardstick, Repository *repository, const char *newest,
                      const char *benchmark, const char *config_path, GError **error);

void yardstick_clear(Yardstick *yardstick);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Yardstick, yardstick_clear)

/* The first finding that makes the run an error or invalid, or NULL. */
const Finding *first_fault(const Result *result);
