/* One timed part of a run that is over: a kernel, a phase or a harness's case. */
#pragma once

#include "gate/model/result.h"

typedef struct {
    Result *result; /* owns the other two */
    const Comparison *comparison;
    const Metric *metric;
} StoredMetric;

void stored_metric_clear(StoredMetric *stored);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(StoredMetric, stored_metric_clear)

/* The one time that `glob` names. `run` is a result file or an id in the database `db`; without it,
 * the newest run that has such a metric is taken. */
bool stored_metric_find(StoredMetric *stored, const char *glob, const char *run, const char *db,
                        GError **error);

/* Head's share of all GPU time for a kernel, and of the wall time for anything else, or NaN. */
double stored_metric_share(const StoredMetric *stored);

bool stored_metric_on_gpu(const StoredMetric *stored);
