/* When a series moved for good, and whether the code or the machine moved it. */
#pragma once

#include "gate/history/series.h"

/* Lower than the gate's: a history has more evidence than one run. */
#define DEFAULT_SMALLEST_CHANGE 0.01

typedef enum { CHANGE_STEP, CHANGE_DRIFT, CHANGE_MACHINE } ChangeKind;
extern const char *const change_kind_names[];

typedef struct {
    ChangeKind kind;
    guint index;          /* the first point that moved; never 0 */
    guint last;           /* the last that moved: the same, but for a gradual change */
    double before, after; /* levels, in the series' unit */
    double change;        /* a fraction of `before`; NaN where that is zero */
} Change;

/* An array of Change, in order. Those smaller than `threshold`, a fraction, are left out. */
GArray *changes_find(const Series *series, double threshold);

/* Whether it goes the wrong way, or the series has no known direction. */
bool change_worsens(const Change *change, const Series *series);

/* Whether it is a step that the run at its commit accepted. */
bool change_accepted(const Change *change, const Series *series);

/* Whether the code got worse, and nobody accepted that. */
bool change_fails(const Change *change, const Series *series);
