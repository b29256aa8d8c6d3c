/* Choosing the kernels whose change is worth explaining. */
#pragma once

#include "gate/model/result.h"

/* A kernel that is slower on one side. An improvement is a regression read backwards. */
typedef struct {
    BenchmarkRun *run;
    /* Its row on each side. They differ where one kernel replaced another, and the faster side's is
     * NULL where that side does without it. */
    Metric *rows[SIDE_COUNT];
    Side slow;
    double slowdown; /* the slower side's time over the faster side's */
    double cost;     /* the seconds that it adds to a process of the slower side */

    /* For the explainers to fill in. */
    GPtrArray *counters; /* of Trait, with LAUNCHES from the start if those differ */
    GPtrArray *code;     /* of Trait, borrowed; NULL unless its code is known to differ */
    bool identical;      /* its code is known not to */
} Suspect;

/* Whether a gated metric of the benchmark row got worse, accepted or not. */
bool run_regressed(const Comparison *comparison, const BenchmarkRun *run);

/* A list of Suspect, costliest first: the slower kernels of rows that regressed, and the much
 * faster ones of rows with no output check. With `all`, every kernel that moved. */
GPtrArray *suspects_find(const Comparison *comparison, bool all);

/* Whether a fact of a kernel's row has this value. A row of several shapes has several values. */
bool row_has_fact(const Metric *row, Side side, const char *name, const char *value);

/* How often a process launches the kernel; 0 on a side that lacks it. */
double row_launches(const Metric *row, Side side);

/* Gives the cause to the suspect's row. If the GPU's total fails and that row does not, the total
 * gets the cause too, provided that the suspect makes up half of its change. */
void suspect_blame(const Suspect *suspect, const Comparison *comparison, const char *cause);
