/* Bisection on a real repository: each step is a run of the pipeline. */
#pragma once

#include "engine/request.h"
#include "gate/bisect/blame.h"

typedef struct {
    Request request; /* for every step, which sets its own commits and threshold */
    const char *oldest, *newest;
    bool first_parent; /* blames a merge without looking inside it */
    const char *db;    /* as for database_save, which keeps each step's run */
} BisectPlan;

/* Fails if the ends cannot be compared. */
Blame *bisect_run(BisectPlan plan, GError **error);
