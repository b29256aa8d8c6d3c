/* What a command asks the engine to measure. */
#pragma once

#include "config/config.h"
#include "gate/model/result.h"
#include "github/event.h"

typedef struct Actions Actions;

/* Nothing here is owned. Zero and NULL mean the default. */
typedef struct {
    const char *base, *head; /* revisions */
    const char *rule;        /* why `base` was given, if not by --base */
    bool tentative;          /* `base` holds only if it can be had and is an ancestor of head */
    const EventBase *pull;   /* in place of `base`: what head's pull request is to be merged into */
    bool dirty;

    bool fresh;             /* no kept build is used, and none is incremental */
    const char *out, *from; /* the pack to write, or to measure */

    const char *config_path; /* a file on disk, for both sides */
    Config *config;          /* the yardstick's, or that of `compare`, which changes it */
    const char *yardstick;   /* see engine/yardstick.h; NULL for head */

    GStrv only;         /* globs over benchmarks, with or without their matrix rows */
    const char *metric; /* the id of the one metric to gate, whatever `gate:` says */
    guint shard, shards;
    const double *threshold; /* replaces the config's */
    guint least_pairs;       /* measure at least this many, time allowing */
    double precision;        /* and until each gated change is known this well */
    bool all;                /* untouched cases are measured like any other */
    bool expect_change;
    bool explain; /* all that moved, and not only regressions */
    GStrv accept;
    guint32 seed;

    const char *note;
    const Origin *origin;   /* from CI; what it leaves out is filled in from the repository */
    const Actions *actions; /* NULL outside GitHub Actions, where nothing is fetched */
} Request;

/* A result with one empty comparison, for a run that starts now. */
Result *request_result(const Request *request, RunKind kind);

/* The command that repeats a `run` or `calibrate`; NULL for any other kind. */
char *request_repeat(const Request *request, const Result *result);

/* The `name` of the config on disk, for when no commit's has been read; may be NULL. */
char *request_gate_on_disk(const Request *request);

/* Whether it leaves out no row or case. */
bool request_is_whole(const Request *request);
