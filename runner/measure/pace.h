/* A row's clock: how many pairs it has time for. */
#pragma once

#include "gate/verdict/looks.h"

typedef struct {
    double (*clock)(void); /* in seconds */
    double spent, since;   /* the row's own seconds, up to that time on the clock */
    double share;          /* of each second since, which is the row's */
    double warmed;         /* its seconds at the end of its warm-up */
    double budget;         /* seconds, from the end of the warm-up */
    double limit;          /* seconds, from the start */

    guint blocks, pairs; /* run so far */
    double seconds;      /* that those took */
    bool outdated;       /* the next block does other work, and replaces these */
} Pace;

/* `allowed` is the row's share of the time until a deadline, and may be infinite. */
Pace pace_begin(double (*clock)(void), double budget, double allowed);

/* From now on: 0 while other rows are measured, and a fraction in their company. */
void pace_share(Pace *pace, double share);

void pace_warmed(Pace *pace);
void pace_add(Pace *pace, guint pairs, double seconds);

/* Since the end of the warm-up. */
double pace_elapsed(const Pace *pace);

/* Seconds until the limit; negative after it. */
double pace_left(const Pace *pace);

/* For a trial that has this many pairs, after at least one block. */
Room pace_room(const Pace *pace, guint pairs);
