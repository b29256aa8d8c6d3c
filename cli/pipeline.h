/* The gate: two commits in, one result out, through the stages listed in cli/pipeline.c. */
#pragma once

#include "config/config.h"
#include "gate/result.h"
#include "runner/lock.h"
#include "runner/workspace.h"

typedef struct Actions Actions;

/* Nothing here is owned. Zero and NULL mean the default. */
typedef struct {
    RunKind kind;            /* KIND_CALIBRATE measures head against a second build of itself */
    const char *base, *head; /* revisions */
    const char *rule;        /* why `base` was given, if not by --base */
    bool tentative;          /* `base` holds only if it can be had and is an ancestor of head */
    bool dirty;
    bool fetch;              /* fetch, from the source's origin, commits that it lacks */
    const char *credentials; /* an "Authorization: ..." header for `credentials_url` alone */
    const char *credentials_url;

    const char *config_path;     /* a file on disk, for both sides */
    const char *benchmarks_from; /* a revision whose config and harness stand in for head's */
    GStrv only;                  /* globs over benchmarks, with or without their matrix rows */
    const char *metric;          /* the id of the one metric to gate, whatever `gate:` says */
    guint shard, shards;
    const double *threshold; /* replaces the config's */
    guint gates;             /* how many runs share one false-alarm budget */
    bool retrospective;      /* both commits are history: they are measured, and not checked */
    bool expect_change;
    GStrv accept;

    guint32 seed;
    const char *note;
    const Origin *origin;   /* from CI; what it leaves out is filled in from the repository */
    const Actions *actions; /* NULL outside GitHub Actions */
} Request;

typedef struct Repository Repository;

typedef struct {
    const Request *request;
    Result *result;
    Comparison *comparison; /* the result's only one; its `skipped` ends the pipeline */

    Repository *repository;
    GStrv changed; /* paths that differ between the two sides */

    Config *config;              /* head's, made no laxer than base's */
    Config *recipes[SIDE_COUNT]; /* whose `build`, `artifacts` and `env` each side uses */
    GPtrArray *configs;          /* owns those three */
    bool base_unconfigured;      /* base has no usable config */

    MachineLock *lock;
    struct Inputs *inputs; /* linked into every site */
    Workspace *workspace;
    Site *sites[SIDE_COUNT];
} Pipeline;

/* Never fails: what went wrong is in the result, which is concluded but not yet stored. */
Result *pipeline_run(const Request *request);

/* A result with one empty comparison, for a run that starts now. */
Result *request_result(const Request *request);
