/* Many additions as one transaction. Closing the store without store_commit drops them all. */
#pragma once

#include "store/store.h"

/* One value of one commit, from somewhere other than a run. Nothing here is owned. */
typedef struct {
    const Revision *revision;          /* a time and subject that came from git are not replaced */
    const char *branch;                /* NULL for the default branch */
    const char *project, *project_url; /* as in an Origin; may be NULL */
    const char *id, *unit, *machine;
    const char *timer, *gate; /* may be NULL */
    Better better;
    double value;
    const char *former_id; /* as in a Metric */
} Observation;

bool store_begin(Store *store, GError **error);

/* `added` is false for what is there already: a run of that id, or that value of that commit. */
bool store_add_run(Store *store, const Result *result, bool *added, GError **error);
bool store_add_observation(Store *store, const Observation *observation, bool *added,
                           GError **error);

/* A series' values at a commit, within one transaction, are repetitions. They replace those that
 * earlier transactions imported. Call this once all are added; it counts the values that went. */
gint64 store_drop_replaced(Store *store);

/* Fills a fresh record, and tells whether the clone has that commit. */
typedef bool CommitLookup(const char *commit, Revision *revision, void *data);

/* Adds the commits that lie between stored ones of the same second, which time cannot order. */
void store_link_commits(Store *store, CommitLookup *look_up, void *data);

bool store_commit(Store *store, GError **error);
