/* Measures a range of old commits into the history: each is a run of the pipeline. */
#pragma once

#include "engine/request.h"

typedef struct {
    Request request; /* for every run, which sets its own commits */
    const char *oldest, *newest;
    const char *branch; /* whose history this is; NULL for the newest commit's */
    int every;          /* measure only every so many commits */
    bool again;         /* also those that the history has */
    const char *db;     /* as for database_open */
} BackfillPlan;

typedef struct {
    guint stored, present, failed; /* commits */
} BackfillTally;

bool backfill_run(BackfillPlan plan, BackfillTally *tally, GError **error);
