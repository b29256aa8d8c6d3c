/* The results of many runners as one: the shards of a run, and the same run on several machines.
 *
 * Shards that ran on one class of machine become one comparison, and other classes stay apart. The
 * order of the parts does not matter, and a part given twice counts once. None replaces another:
 * nothing in a part tells a job's second attempt from another job of the same matrix. */
#pragma once

#include "gate/model/result.h"

/* Whether its event names no base, so that the run goes on from the last commit measured. */
bool origin_catches_up(const Origin *origin);

/* Whether the two are of one gate and one pair of commits. A run that broke before it knew these
 * agrees with any. The jobs of a run that catches up may each have a history of their own, and
 * so a base of their own. */
bool results_agree(const Result *a, const Result *b);

/* `parts` is a list of Result that agree, and is not empty. A missing shard is set in `gap`, and is
 * a finding of that `severity` in what is returned. */
Result *results_merge(const GPtrArray *parts, Severity severity, GError **gap);

/* The id of what several parts come to, from theirs in order of shard and then of id. */
char *results_merged_id(char *const *ids);
