/* The ranks of a distributed job, and the collectives in which they wait for each other. */
#pragma once

#include "runner/gpu/trace.h"

bool kernel_is_collective(const char *name, bool among_ranks);

/* Marks the collectives among the shapes. A process that launches one is a rank even without a
 * launcher's word, and those are numbered in the order of their traces. */
void ranks_find(Trace *trace);

/* The n-th passes of all ranks through one range, in nanoseconds. A collective's time is mostly
 * waiting, which grows when its rank gets faster. The rank that waits least shows the transfer. */
typedef struct {
    gint64 own;      /* the longest of them, less the time in which only collectives ran */
    gint64 transfer; /* the least of that time */
} Step;

static inline gint64 step_time(const Step *step)
{
    return step->own + step->transfer;
}

typedef struct {
    const char *name;
    GArray *steps; /* of Step */
    gint slowest;  /* the rank whose own time in all of them is longest */
    gint64 longest;
} JobRange;

/* Collectives are in none of these times but a step's. Without several ranks, only `busy` is set,
 * and `busiest` is NO_RANK. */
typedef struct {
    gint64 busy; /* summed over the devices: of the busiest rank, and of what is no rank */
    gint busiest;
    gint64 all_begun;  /* when the last of them began its work */
    GPtrArray *ranges; /* of JobRange */
    gint64 in_steps;   /* of all those */
} Ranks;

Ranks ranks_weigh(const Trace *trace);
void ranks_clear(Ranks *ranks);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Ranks, ranks_clear)
