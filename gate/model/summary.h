#pragma once

#include "gate/model/result.h"

/* One line's worth of a run, taken from its first comparison where it has several. */
typedef struct {
    char *id;
    gint64 time;
    RunKind kind;
    RunVerdict verdict;
    char *base, *head; /* commits, or the labels of commands */
    char *subject;     /* head's */
    char *project;     /* as its series have it */
    char *branch;
    gint64 pull_request;
    char *machine;
    char *note;
    gint64 metrics, regressions, improvements, accepted;
} RunSummary;

extern const RecordType run_summary_type;
