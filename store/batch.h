/* Many additions as one transaction. Closing the store without store_commit drops them all. */
#pragma once

#include "store/store.h"

/* One value of one commit, from somewhere other than a run. Nothing here is owned. */
typedef struct {
    const Revision *revision; /* its time and subject yield to those that git gave a run */
    const char *branch;       /* NULL for the default branch */
    const char *id, *unit, *machine;
    const char *timer, *gate; /* may be NULL */
    Better better;
    double value;
} Observation;

bool store_begin(Store *store, GError **error);

/* `added` is false for what is there already: a run of that id, or that value of that commit. */
bool store_add_run(Store *store, const Result *result, bool *added, GError **error);
bool store_add_observation(Store *store, const Observation *observation, bool *added,
                           GError **error);

/* Sets what store_project gives. A NULL value changes nothing. */
void store_describe_project(Store *store, const char *name, const char *value);

bool store_commit(Store *store, GError **error);
