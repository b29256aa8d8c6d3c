/* Result files named on the command line. They are not trusted: verdicts are worked out anew. */
#pragma once

#include "gate/model/result.h"

/* The files of one gate on one pair of commits, as one result. A missing shard makes that result an
 * error, so that it can still be shown, and clears `complete`. */
Result *results_load(char *const *paths, bool *complete, GError **error);

/* Files of any number of runs, as a list of Result in which the shards of each run are merged. A
 * missing shard fails the call. */
GPtrArray *results_load_runs(char *const *paths, GError **error);
