/* A row's clock: how many pairs it has time for. */
#pragma once

#include "gate/verdict/looks.h"

typedef struct {
    double (*clock)(void); /* in seconds */
    double began, warmed;  /* the start of the row, and the end of its warm-up */
    double budget;         /* seconds, from the end of the warm-up */
    double limit;          /* seconds, from the start */

    guint blocks, pairs; /* run so far */
    double seconds;      /* that those took */
    bool outdated;       /* the next block does other work, and replaces these */
} Pace;

/* `allowed` is the row's share of the time until a deadline, and may be infinite. */
Pace pace_begin(double (*clock)(void), double budget, double allowed);
void pace_warmed(Pace *pace);
void pace_add(Pace *pace, guint pairs, double seconds);

/* Since the end of the warm-up. */
double pace_elapsed(const Pace *pace);

/* Seconds until the limit; negative after it. */
double pace_left(const Pace *pace);

/* For a trial that has this many pairs, after at least one block. */
Room pace_room(const Pace *pace, guint pairs);
