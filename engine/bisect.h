/* Bisection on a real repository: each step is a run of the pipeline. */
#pragma once

#include "engine/commit_range.h"
#include "engine/pipeline.h"
#include "gate/bisect/blame.h"

typedef struct {
    Repository *repository;
    Request request;      /* for every step, which sets its own commits and threshold */
    const Config *config; /* says which files cannot matter */
    bool first_parent;    /* blames a merge without looking inside it */
    const char *db;       /* as for database_save, which keeps each step's run */
} Bisect;

/* Fails if the ends cannot be compared. */
Blame *bisect_run(const Bisect *bisect, const char *good, const char *bad, GError **error);
