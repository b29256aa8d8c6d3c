/* The gate: two commits in, one result out, through the stages listed in cli/pipeline.c. */
#pragma once

#include "config/config.h"
#include "gate/result.h"
#include "runner/workspace.h"

/* Nothing here is owned. Zero and NULL mean the default. */
typedef struct {
    RunKind kind;            /* KIND_CALIBRATE measures head against a second build of itself */
    const char *base, *head; /* revisions */
    const char *rule;        /* why `base` was given, if not by --base */
    bool dirty;
    bool fetch;              /* fetch, from the source's origin, commits that it lacks */
    const char *credentials; /* an "Authorization: ..." header for `credentials_url` alone */
    const char *credentials_url;
    const char *config_path; /* a file on disk, for both sides */
    GStrv only;              /* globs over benchmarks, with or without their matrix rows */
    guint shard, shards;
    bool expect_change;
    GStrv accept;
    const double *threshold; /* replaces the config's */
    guint32 seed;
    guint gates; /* how many runs share one false-alarm budget */
    const char *note;
    const Origin *origin; /* from CI; what it leaves out is filled in from the repository */
} Request;

typedef struct Repository Repository;

typedef struct {
    const Request *request;
    Result *result;
    Comparison *comparison; /* the result's only one; its `skipped` ends the pipeline */

    Repository *repository;
    GStrv changed; /* paths that differ between the two sides */

    Config *config;              /* head's, made no laxer than base's */
    Config *recipes[SIDE_COUNT]; /* whose `build`, `artifacts` and `env` each side uses; borrowed */
    Workspace *workspace;
    Site *sites[SIDE_COUNT];
} Pipeline;

/* Never fails: what went wrong is in the result, which is concluded but not yet stored. */
Result *pipeline_run(const Request *request);
