/* The tables of runs, for the store's own files. */
#pragma once

#include "store/sql.h"

/* The id of every run, oldest first. */
GPtrArray *store_run_ids(Store *store);

/* Replaces a stored run's text with that of a result which store_load gave. */
void store_rewrite_run(Store *store, const Result *result);
