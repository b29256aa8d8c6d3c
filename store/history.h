/* The series in a database. They hold what `run` measured on committed code, and what was imported.
 * Pull requests, dirty trees, calibrations, `compare` and invalid runs are kept as runs only. */
#pragma once

#include "gate/history/series.h"
#include "store/store.h"

/* Zero and NULL let everything through, but for the branch. */
typedef struct {
    GStrv globs;         /* whole ids, or else as for metric_id_matches */
    const char *branch;  /* NULL: the default branch or, if that has no history, every branch */
    const char *machine; /* part of the machine class, in any case */
    const char *project; /* its origin, its name, or the last part of that */
    Window window;
} SeriesFilter;

/* The series lasts only as long as the call, and is never empty. False stops the walk. */
typedef bool SeriesVisitor(const Series *series, void *data, GError **error);

/* In order of id, then machine. One series is in memory at a time, and no lock is held during a
 * visit. */
bool store_each_series(Store *store, const SeriesFilter *filter, SeriesVisitor *visit, void *data,
                       GError **error);

/* The last `most` values, oldest first, of the default branch's series that a metric of this
 * comparison belongs to. Empty if there is none. */
GArray *store_recent_values(Store *store, const Result *result, const Comparison *comparison,
                            const Metric *metric, guint most, GError **error);
