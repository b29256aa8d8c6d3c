/* What a report says, apart from how it is marked up. Every format renders these same words.
 *
 * All of it is plain text, and much of it is users': each format escapes it in its own way. */
#pragma once

#include "gate/model/result.h"

/* "Regression: 2 of 14 gated metrics got worse". Always starts with the verdict. */
char *view_headline(const Result *result);

/* The verdict to colour the headline by. A run that passed only because no gated metric exists on
 * both sides looks inconclusive. */
RunVerdict view_verdict(const Result *result);

/* The result's comparisons, worst first, in a list that borrows them. */
GPtrArray *view_comparisons(const Result *result);

/* What tells a comparison from the result's others: its variants or its machine. */
char *view_title(const Comparison *comparison);

/* "1a2b3c4d5e6f (main) Subject", or a command's label. */
char *view_revision(const Revision *revision);

char *view_hardware(const Hardware *hardware);

/* The commands that repeat the run in any clone, one to a line; NULL if there are none. */
char *view_repeat(const Result *result);

typedef struct Row {
    const Metric *metric;
    const struct Row *whole; /* of which it is a part (gate/verdict/parts.h); may be NULL */
    GPtrArray *parts;        /* of Row, those that account for most of its change first */
    char *name;              /* see report/names.h */
    char *value[SIDE_COUNT];
    char *change;   /* "+5.2%", or a difference where there is no ratio */
    char *interval; /* "[+4.1%, +6.0%]" */
    char *spread;   /* the larger side's */
    char *pairs;
    char *verdict; /* "regression", "slower, under threshold", "not gated" */
    char *remark;  /* its note, share, derived figures and changed facts; may be empty */
    char *cause;   /* sentences on why it moved, or on why a gain is in doubt; may be empty */
    bool unjudged; /* the run judges nothing, so any row that moved is notable */
} Row;

/* A list of Row, none with a NULL cell: gated before shown, and worst first. */
GPtrArray *view_rows(const Comparison *comparison);

/* Whether a reader has to see the row: it is gated and not unchanged, or is new or removed, or is a
 * kernel or phase that moved, or a build or first run that got much slower. */
bool row_notable(const Row *row);

/* A sentence, with a table under it if `columns` is not empty. */
typedef struct {
    const char *topic; /* "Artifacts", "Functions", "Output" */
    char *text;
    GStrv columns;    /* the first holds names, the others figures */
    GPtrArray *rows;  /* of GStrv */
    bool minor;       /* for the record: may be folded away */
    bool supporting;  /* about the code, not the verdict: a comment folds it */
    bool bulky;       /* only the HTML report shows it */
    const char *diff; /* borrowed, and shown only in HTML; may be NULL */
} Explanation;

/* A list of Explanation, in the order in which a report has them. */
GPtrArray *view_explanations(const Comparison *comparison);
