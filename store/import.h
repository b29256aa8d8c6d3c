/* Other tools' histories, read into a transaction that store_begin opened. */
#pragma once

#include "store/batch.h"

#define UNKNOWN_MACHINE "unknown"

typedef struct {
    Store *store;
    const char *branch, *machine, *gate; /* for what does not name its own; each may be NULL */
    gint64 added, known;                 /* how many values were new, and how many were not */
} Import;

/* Fills in what the observation leaves out, and adds and counts it. */
bool import_observation(Import *import, Observation observation, GError **error);

/* Rows of commit, time, name, value and unit. A file of any size is read in little memory. */
bool import_history_csv(Import *import, const char *path, GError **error);

/* github-action-benchmark's data.js. */
bool import_data_js(Import *import, const char *path, GError **error);
