/* The verdict on one metric.
 *
 * A coin decides which side of each pair runs first. So if the sides are alike, a pair's log ratio
 * is as likely to be positive as negative, under any drift, rhythm or outlier, and the signed-rank
 * test is exact. The samples are looked at only at a few fixed counts, which share the metric's
 * chance of a false alarm, so stopping early does not add to it. */
#pragma once

#include "gate/model/metric.h"

/* No metric is held past this many pairs when time has run out. */
#define PATIENT_PAIRS 100
#define MOST_PAIRS 220

/* The first look after `pairs`, or 0 if there is none. */
guint judge_next_look(guint pairs);

/* The first look at which a metric with this chance of a false alarm could fail. */
guint judge_fewest_pairs(double alpha);

/* Sets the verdict and the figures from the samples, `better` and `threshold`: those of the latest
 * look that was decisive, or else VERDICT_INCONCLUSIVE with those of all the samples. `alpha` is
 * the chance that it calls a regression where there is no change. A SOURCE_ARTIFACT is exact. */
void metric_judge(Metric *metric, double alpha);

/* The verdict on an inconclusive metric that will get no more samples. */
void metric_close(Metric *metric);
