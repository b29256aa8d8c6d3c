/* Holding head to a fixed value, whatever base does. Head's typical process counts: it fails once
 * the ranks of its values put that beyond the limit, and is undecided while only their median does.
 * At each look, a limit has the same chance of a false alarm as a gated metric. */
#pragma once

#include "gate/verdict/judge.h"

/* Whether the median of head's values is beyond `limit`. */
bool limit_looks_broken(const Metric *metric);

/* After metric_judge, whose verdict it overrules if the limit looks broken. */
Outlook limit_judge(Metric *metric, const Looks *looks);
