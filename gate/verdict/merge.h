/* The results of many runners as one: the shards of a run, and the same run on several machines.
 *
 * Shards that ran on one class of machine become one comparison, and other classes stay apart. The
 * order of the parts does not matter, and a part given twice counts once. None replaces another:
 * nothing in a part tells a job's second attempt from another job of the same matrix. */
#pragma once

#include "gate/model/result.h"

/* Whether the two are of one gate and one pair of commits. A run that broke before it knew these
 * agrees with any. */
bool results_agree(const Result *a, const Result *b);

/* `parts` is a list of Result that agree, and is not empty. The id of what is returned depends on
 * theirs alone. A missing shard is an error in it, and is also set in `gap`. */
Result *results_merge(const GPtrArray *parts, GError **gap);
