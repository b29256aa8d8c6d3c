/* A course is all the measuring of one row, and an attempt is one trial of each of its heads. */
#pragma once

#include "gate/verdict/trial.h"
#include "runner/measure/block.h"
#include "runner/measure/pace.h"

/* One of the things being compared. Every arm but the first is a head to that one. */
typedef struct {
    bool absent; /* it is never run */
    Account account;
    Trial *trial;            /* the latest */
    GPtrArray *metrics;      /* judged; NULL before there are any */
    guint pairs;             /* that those rest on */
    GPtrArray *first_rounds; /* the metrics after the servers' first rounds, or NULL */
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

    bool finished;     /* nothing is left to measure */
    GPtrArray *passed; /* until then, the metrics that a screening passed; may be NULL */
    GStrv open_cases;  /* and the cases that it left open; NULL for all */
    bool screens_again;

    /* For the report. */
    GError *failure;    /* which ended it */
    GError *unworkable; /* what made it fall back */
    bool filter_failed; /* as opposed to a collision */
    guint retaken;
    char *endured;  /* a disturbance that was still there when retakes ran out */
    bool acquitted; /* head ran faster after fresh tuning */
} Course;

/* Lets one pair pass the untouched work that is under its threshold there. Among hundreds of short
 * cases, some are 5% off in any pair, and a warm-up that is short of memory has a lower peak. So if
 * the first pair leaves no touched case open, there is a second. */
bool course_screen(Course *course, const Readings *base, const Readings *head, GError **error);

void course_clear(Course *course);

/* Those that the next block runs, as guints. */
GArray *course_arms(const Course *course);

/* Moves the cases that passed a screening to `metrics`, if there are any. */
void metrics_add_passed(GPtrArray **metrics, GPtrArray **passed);

#define FOR_EACH_HEAD(head, course)                                                                \
    for (Contender *head = (course)->arms + 1; head < (course)->arms + (course)->arm_count; head++)

typedef struct {
    Course *course;
    Plan *plan;
    bool start_up; /* these two as in Circumstances */
    const GPtrArray *accused;
    bool hurried; /* it makes do with few pairs, as if the budget had no room for more */
    bool screens; /* its one pair can only pass untouched cases */
    guint most;   /* pairs */

    guint pairs;
    GStrv open_cases; /* NULL for all */

    /* Under a plan that repeats: each round of the present block, as if it had pairs of its own. */
    Trial *rounds;
    double rounds_began;
} Attempt;

void attempt_begin(Attempt *attempt);
bool attempt_is_open(const Attempt *attempt);

/* For its next block: as many as the plan allows, unless their work would not fit the time that is
 * left. */
guint attempt_pairs(const Attempt *attempt, guint arms);
Block *attempt_block(Attempt *attempt);

/* Adds the pairs of a block that has run, and takes the look that is due. */
bool attempt_enter(Attempt *attempt, const Block *block, GError **error);

/* Goes on with the plain plan. Times that were taken in another way are not those of a lone
 * process, so the trials start anew. */
void attempt_fall_back(Attempt *attempt, const GError *cause);

/* Gives each head the metrics of its trial. */
void attempt_end(Attempt *attempt);
