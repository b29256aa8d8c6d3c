/* Holding head to a fixed value, whatever base does. Head's typical process counts: it fails once
 * the ranks of its values put that beyond the limit, and is undecided while only their median does.
 */
#pragma once

#include "gate/verdict/judge.h"

/* After metric_judge, whose verdict it overrules if head is beyond `limit`. The metric is then
 * gated, even if its change is not. */
Outlook limit_judge(Metric *metric);
