/* A run as one line of a list, for the terminal, a script or the dashboard. */
#pragma once

#include "report/tone.h"

/* Taken from the run's first comparison, where it has several. */
typedef struct {
    char *id;
    gint64 time;
    RunKind kind;
    RunVerdict verdict;
    char *label;       /* what its report calls it: "pass", "nothing compared", "cancelled" */
    char *base, *head; /* commits, or the labels of commands */
    char *subject;     /* head's */
    char *project;     /* as its series have it */
    char *branch;
    gint64 pull_request;
    char *machine;
    char *note;
    gint64 metrics, regressions, improvements, accepted;

    Tone tone; /* the label's; not written as JSON */
} RunSummary;

extern const RecordType run_summary_type;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RunSummary, record_free)

/* `project` may be NULL. */
RunSummary *run_summary_new(const Result *result, const char *project);

/* "shard 2 of 4" or "some of 4 shards"; NULL for a run that is whole. */
char *run_share(const Result *result);

/* A table of a list of RunSummary. */
char *report_runs(const GPtrArray *runs, bool colour);
