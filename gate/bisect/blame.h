/* What a bisection measured and what it came to. Its JSON is the command's. */
#pragma once

#include "gate/model/result.h"

/* One comparison of two commits. */
typedef struct {
    char *base, *head;
    char *outcome; /* the metric's verdict, "identical" or "untestable" */
    char *reason;  /* why it was untestable */
    double change, low, high, threshold;
    gint64 pairs;
} Step;

/* A commit that moved the metric, or several that cannot be told apart. */
typedef struct {
    GPtrArray *commits; /* of Revision, oldest first, less those that change only ignored files */
    Step measured;      /* across them */
    bool untestable;    /* all but the last of them are */
    char *merge;        /* the commit that brought it into the line that was searched */
} Culprit;

typedef struct {
    char *commit; /* of the oldest culprit that is a single commit */
    char *metric;
    Step ends;
    GPtrArray *culprits; /* of Culprit, oldest first */
    GPtrArray *steps;    /* of Step, as they were taken */
} Blame;

extern const RecordType step_type, culprit_type, blame_type;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Blame, record_free)

/* Whether the newer end is the better one. */
bool blame_is_for_gain(const Blame *blame);
