/* When a series moved for good, and whether the code or the machine moved it. */
#pragma once

#include "gate/history/series.h"

/* Lower than the gate's: a history has more evidence than one run. */
#define DEFAULT_SMALLEST_CHANGE 0.01

typedef enum { CHANGE_STEP, CHANGE_DRIFT, CHANGE_MACHINE, CHANGE_JUMP } ChangeKind;
extern const char *const change_kind_names[];

/* What a change has come to, by the end of the series. */
typedef enum {
    OUTCOME_WORSE,
    OUTCOME_ACCEPTED, /* worse, and the run at its commit said that this was meant */
    OUTCOME_MOVED,    /* the series has no known direction */
    OUTCOME_FIXED,    /* worse, until later changes of the code took it back */
    OUTCOME_BETTER,
    OUTCOME_RETIRED,     /* worse or accepted, in a series that is no longer measured */
    OUTCOME_UNCONFIRMED, /* of a jump, which may yet turn out to be a spike */
} ChangeOutcome;
extern const char *const change_outcome_names[];

typedef struct {
    ChangeKind kind;
    guint index;          /* the first point that moved; 0 for a drift that was already under way */
    guint last;           /* the last that moved: the same, but for a gradual change */
    double before, after; /* levels, in the series' unit */
    double change;        /* a fraction of `before`; NaN where that is zero */

    ChangeOutcome outcome;
    double remaining; /* `change`, less what later changes of the code took back */
    guint fixed_at;   /* the point at which the last of it was taken back */
    bool proven;      /* paired runs show that the code did it */
} Change;

/* An array of Change, in order. Those smaller than `threshold`, a fraction, are left out. */
GArray *changes_find(const Series *series, double threshold);

/* Whether the code is still worse for it; and whether, besides, nobody accepted that. */
bool change_stands(const Change *change);
bool change_fails(const Change *change);

/* Whether runs measured it, and cannot tell if the code or the machine did it: they have no commit
 * in common, or their pairs are too noisy. */
bool change_is_doubtful(const Change *change, const Series *series);
