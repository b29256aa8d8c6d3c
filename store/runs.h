/* The tables of runs, for the store's own files. */
#pragma once

#include "store/sql.h"

/* A condition on the table `run`: it was not told to leave benchmarks out. */
#define RUN_TOOK_ALL "coalesce(json_extract(run.rest, '$.repeat'), '') NOT LIKE '% --only %'"

/* The id of every run, oldest first. */
GPtrArray *store_run_ids(Store *store);

/* A list of ListedRun, without projects: the runs that the stored shards make up. */
GPtrArray *store_sharded_runs(Store *store);

/* Replaces a stored run's text with that of a result which store_load gave. */
void store_rewrite_run(Store *store, const Result *result);
