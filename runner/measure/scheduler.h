/* Takes blocks of pairs until a row is judged, after the warm-ups have passed what they can. There
 * is one way to measure, a trial, and there are three reasons to begin another:
 *
 *   The plan does not work.    The row falls back, once, to one process at a time.
 *   Head may have been unlucky with its autotuners.   They tune afresh, and it has to persist.
 *   A crowd left start-up unjudged, and it matters.   That is measured one process at a time.
 *
 * All of a row's trials draw on one account. A regression that one has proved stands until another
 * decides that same metric.
 *
 * The first trials of several rows run their blocks in company, as far as the machine has room. */
#pragma once

#include "gate/verdict/trial.h"
#include "runner/measure/block.h"
#include "runner/measure/pace.h"

/* One of the things being compared. Every arm but the first is a head to that one. */
typedef struct {
    bool absent; /* it is never run */
    Account account;
    Trial *trial;       /* the latest */
    GPtrArray *metrics; /* judged; NULL before there are any */
    guint pairs;        /* that those rest on */
} Contender;

/* Makes head's autotuners choose again. `retuned` stays false if they chose nothing of their own.
 */
typedef bool Retuner(void *rig, bool *retuned, GError **error);

typedef struct {
    const char *title; /* for progress */
    Contender *arms;
    guint arm_count;
    TrialPlan trial;       /* what all of its trials have in common */
    Plan plan;             /* the one in force */
    Plan plain;            /* one process at a time */
    void *rig;             /* for their drivers */
    Retuner *retune;       /* may be NULL */
    GHashTable *untouched; /* as in Circumstances */
    Pace pace;
    GRand *coin;

    /* What the warm-ups came to. */
    bool finished;     /* they passed everything */
    GPtrArray *passed; /* or else these metrics; may be NULL */
    GStrv open_cases;  /* and left these open; NULL for all */

    /* For the report. */
    GError *failure;    /* which ended it */
    GError *unworkable; /* what made it fall back */
    bool filter_failed; /* as opposed to a collision */
    guint retaken;
    char *endured;  /* a disturbance that was still there when retakes ran out */
    bool acquitted; /* head ran faster after fresh tuning */
} Course;

/* Lets the warm-ups of two arms pass the untouched work that is under its threshold there. */
bool course_screen(Course *course, const Readings *base, const Readings *head, GError **error);

/* Runs those that have neither finished nor failed. After a cancellation too, their arms have the
 * metrics of the pairs that were finished. */
void courses_run(GPtrArray *courses);
void course_clear(Course *course);
