/* Runs a row's arms over and over, and enters the pairs in their trials. */
#pragma once

#include "gate/verdict/trial.h"
#include "runner/measure/pace.h"
#include "runner/measure/warm_up.h"
#include "runner/workspace/page_cache.h"

typedef struct {
    const BenchmarkRow *row;
    ProbeSet *probes;
    PageCache *page_cache; /* may be NULL */
    TrialPlan plan;
    const char *title; /* for progress */
    GRand *coin;
    Pace pace;
    WarmUp warm_up;
    guint batch; /* as from batch_size; it shrinks if the processes turn out to collide */
    guint retaken;
    bool hurried;            /* it makes do with few pairs, as if the budget had no room for more */
    bool may_slice;          /* as from batch_suits_cpu, until that has been tried */
    double slowest, fastest; /* of the pairs so far: the product of their two times */
    bool narrows;            /* the command can leave out the cases that are closed */
    GStrv open_cases;        /* the others, or NULL for all */

    Trial **trials; /* by arm; none for arm 0 */
    guint pairs;    /* in the longest of them */
} PairTaker;

/* Starts new trials, and goes on until each is finished or has `most` pairs. */
bool take_pairs(PairTaker *taker, guint most, GError **error);

void drop_trials(PairTaker *taker);
