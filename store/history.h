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
    bool points_only; /* `retired` is not worked out */
} SeriesFilter;

/* The ids that the globs of a filter name, in order. */
GPtrArray *store_metric_ids(Store *store, char *const *globs);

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

typedef struct {
    const Origin *origin; /* the project and the branch */
    const char *gate;     /* may be NULL */
    const char *machine;  /* part of its class; NULL for any */
    const char *head;
} NextRun;

/* The newest commit before head that this gate measured on such a machine or, failing that, on any;
 * or NULL. A run does not count if it had an error, or if it left benchmarks out and was not
 * scheduled. */
bool store_last_measured(Store *store, const NextRun *next, char **commit, GError **error);

typedef struct {
    gint64 series, values;
} Forgotten;

/* Drops the values of the series that the filter's globs, machine and project name, on every
 * branch: all of them or, unless `position` is 0, those of that commit. Runs stay as they are. */
bool store_forget(Store *store, const SeriesFilter *filter, gint64 position, bool dry_run,
                  Forgotten *forgotten, GError **error);
