/* The verdict on one metric.
 *
 * A coin decides which side of each pair runs first. So if the sides are alike, a pair's log ratio
 * is as likely to be positive as negative, under any drift, rhythm or outlier. Three tests need no
 * more than that to be exact, and any of them can show that head is worse than the margin:
 *
 *   the ranks   for a slowdown of the typical run
 *   the mean    for one that strikes some of the runs, which ranks overlook however hard it strikes
 *   unanimity   for a steady one in few pairs (gate/verdict/unanimity.h) */
#pragma once

#include "gate/verdict/looks.h"

/* What an undecided metric looks like, in rising order of concern. */
typedef enum {
    OUTLOOK_HARMLESS, /* it is no worse, though it may be better */
    OUTLOOK_OPEN,
    OUTLOOK_SUSPECT,   /* the estimate or the mean reaches the threshold */
    OUTLOOK_LIKELY,    /* and the interval is beyond the margin */
    OUTLOOK_UNANIMOUS, /* and so is every pair */
} Outlook;

/* Sets the verdict and the figures from the samples, `better` and `threshold`: those of the latest
 * look that was decisive, or else VERDICT_INCONCLUSIVE with those of the latest. */
Outlook metric_judge(Metric *metric, const Looks *looks);

/* The same for a metric whose one pair is exact, such as a size. */
void metric_judge_exact(Metric *metric);
