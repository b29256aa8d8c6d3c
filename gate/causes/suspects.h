/* Choosing the kernels whose change is worth explaining, and saying what was found. */
#pragma once

#include "gate/causes/lines.h"
#include "gate/model/result.h"

/* A kernel that is slower on one side. An improvement is a regression read backwards. */
typedef struct {
    BenchmarkRun *run;
    /* Its row on each side. They differ where one kernel replaced another, and the faster side's is
     * NULL where that side does without it. */
    Metric *rows[SIDE_COUNT];
    char *names[SIDE_COUNT]; /* the short ones of those rows */
    Side slow;
    double slowdown; /* the slower side's time over the faster side's */
    double cost;     /* the seconds that it adds to a process, or a call, of the slower side */
    Metric *whole;   /* the time of its case, or else the GPU's total */
    double moved;    /* the seconds by which that changed */
    bool leads;      /* it is the costliest of that whole */
    GStrv others[SIDE_COUNT]; /* the names of the whole's other kernels that only that side has */
    GPtrArray *repeats; /* of Suspect: the same kernels in other cases, where they cost less */

    /* For the explainers to fill in. */
    GPtrArray *counters;        /* of Trait, with LAUNCHES from the start if those differ */
    GPtrArray *code;            /* of Trait, borrowed; NULL unless its code is known to differ */
    bool identical;             /* its code is known not to */
    char *listings[SIDE_COUNT]; /* as from sass_section, where its code differs or is new */
    bool jit;                   /* head's is of code that no build makes */
    char *cause;                /* from the rules, like the next */
    const char *marks;          /* for sass_costs */
    SourceLine line, launch;    /* in the kernel, and in the Python that launches it */
    const char *operation;      /* PyTorch's operator, interned; may be NULL */
} Suspect;

/* Whether it got worse, accepted or not. */
bool metric_is_worse(const Metric *metric);

/* Whether a gated metric of the benchmark row did, or broke its limit. */
bool run_regressed(const Comparison *comparison, const BenchmarkRun *run);

/* A list of Suspect, costliest first: the slower kernels of rows that regressed, and the much
 * faster ones of rows with no output check. With `all`, every kernel that moved. */
GPtrArray *suspects_find(const Comparison *comparison, bool all);

/* Whether a fact of a kernel's row has this value. A row of several shapes has several values. */
bool row_has_fact(const Metric *row, Side side, const char *name, const char *value);

/* How often a process launches the kernel; 0 on a side that lacks it. */
double row_launches(const Metric *row, Side side);

/* Its row on head, or else on base. */
Metric *suspect_row(const Suspect *suspect);

/* Has each case that moved name the kernel that moved it most, whether or not it is explained. */
void cases_blame(const Comparison *comparison);

/* Gives what is known to the suspect's row and, if it leads, to its whole.
 * Its line goes to the run's `places`. */
void suspect_blame(const Suspect *suspect);
