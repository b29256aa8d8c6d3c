/* Other tools' histories, read into a transaction that store_begin opened. */
#pragma once

#include "store/batch.h"

#define UNKNOWN_MACHINE "unknown"

/* How many were new, and how many were not. */
typedef struct {
    gint64 added, known;
} Tally;

/* Any of the texts may be NULL. */
typedef struct {
    Store *store;
    const char *project;                          /* for everything, whatever it names */
    const char *origin, *branch, *machine, *gate; /* for a value that does not name its own */
    Tally runs, values;
    GPtrArray *omissions; /* a sentence about each thing that was left out */
} Import;

/* Each masks secrets, fills in what is left out, and adds and counts it. */
bool import_run(Import *import, Result *result, GError **error);
bool import_observation(Import *import, Observation observation, GError **error);

/* Rows of commit, time, name, value and unit. A file of any size is read in little memory. */
bool import_history_csv(Import *import, const char *path, GError **error);

/* github-action-benchmark's data.js. */
bool import_data_js(Import *import, const char *path, GError **error);

/* The runs and imported values of another database, which is only read. */
bool import_database(Import *import, const char *path, GError **error);
