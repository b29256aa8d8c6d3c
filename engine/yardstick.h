/* Benchmarks are often newer than the commits that they measure. So all old commits run the
 * benchmarks and `harness:` files of one commit, the yardstick. */
#pragma once

#include "engine/request.h"
#include "runner/git/repository.h"

/* Sets the request's `yardstick` and `config`, and returns the config for the caller to free.
 *
 * The yardstick is the commit that the request names, else `newest` if its config has `benchmark`
 * (NULL for any), else HEAD. The config is that of --config, else the yardstick's, else the work
 * tree's. */
Config *yardstick_choose(Request *request, Repository *repository, const char *newest,
                         const char *benchmark, GError **error);
