/* Bisection on a real repository: each step is a run of the pipeline. */
#pragma once

#include "cli/lineage.h"
#include "cli/pipeline.h"
#include "gate/blame.h"

typedef struct {
    Repository *repository;
    Request request;      /* for every step, which sets its own commits and threshold */
    const Config *config; /* says which files cannot matter */
    bool first_parent;    /* blames a merge without looking inside it */
    const char *db;       /* as for database_save, which keeps each step's run */
} Hunt;

/* Fails if the ends cannot be compared. */
Blame *hunt_run(const Hunt *hunt, const char *good, const char *bad, GError **error);
