/* A *whole* is a case's time, or a program's GPU time. Its *parts* are its kernels and, for a case,
 * the host's time. Only stored members tell them apart, so this works on any result file. */
#pragma once

#include "gate/model/metric.h"

/* From each part among the metrics to its whole, both borrowed. */
GHashTable *parts_index(const GPtrArray *metrics);

/* The rest of a kernel's id, after what it has from its whole's. */
const char *parts_own_id(const Metric *kernel, const Metric *whole);

/* How often a kernel was launched in one process or call of that side; 1 for any other metric. */
double parts_launches(const Metric *metric, Side side);

/* The seconds of all those launches; 0 on a side that lacks it. */
double parts_time(const Metric *metric, Side side);

/* A fact of a new kernel: the seconds that base spent in the one that it replaces. */
#define FACT_REPLACED "seconds replaced"

/* Head's time less base's, over all its launches. A side that lacks it took none, or that of the
 * kernel that it replaces. */
double parts_time_added(const Metric *metric);

/* Whether it is the time that a case's call takes to return. */
bool metric_is_host_time(const Metric *metric);
