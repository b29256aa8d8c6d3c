/* Where a harness repeats a case inside one process, the process's value is the median, which a
 * busy machine hardly moves. But users pay for every repetition, and a median hides a few that are
 * far slower. So the mean is judged too, as a metric of its own that only has to show a change, and
 * is reported in the median's place when it says something worse. */
#pragma once

#include "gate/model/metric.h"

/* A new reading that holds the mean. NULL if the harness gave none. */
Reading *repetitions_mean(const Reading *reading);

/* The metric whose mean this is, from a metrics_index; NULL if it is no mean. */
Metric *repetitions_median(const Metric *mean, GHashTable *by_id);

/* After judging: leaves one metric of each two, under the median's id. */
void repetitions_fold(GPtrArray *metrics);
