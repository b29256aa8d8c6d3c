/* Benchmarks are often newer than the commits that they measure. So all old commits run the
 * benchmarks and `harness:` files of one commit, the yardstick. */
#pragma once

#include "engine/request.h"
#include "runner/git/repository.h"

/* Sets the request's `yardstick` to a commit, and its `config` to that commit's, which the caller
 * frees. Unless the request names one, it is `newest` if that has `benchmark` (NULL for any), and
 * else HEAD. --config replaces the commit's config, and the work tree's stands in if it has none.
 */
Config *yardstick_choose(Request *request, Repository *repository, const char *newest,
                         const char *benchmark, GError **error);
