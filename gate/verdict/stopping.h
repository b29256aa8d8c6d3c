/* Whether a trial has had enough pairs. */
#pragma once

#include "gate/verdict/looks.h"

typedef struct {
    Room room;
    guint least_pairs; /* go on for at least this many, time allowing */
    double precision;  /* and until each gated change is known this well; 0 for any */
    bool pardonable;   /* a failure may yet be accepted, so it cuts nothing else short */
    bool closes; /* set `closed` on each metric that needs no more pairs, however long the time */
} StoppingRule;

/* Judges a trial's metrics at its latest look, whose chance of a false alarm it shares out among
 * them. True if the trial may stop here, and then every metric has its final verdict. */
bool stopping_decide(const StoppingRule *rule, Looks *looks, GPtrArray *metrics);
