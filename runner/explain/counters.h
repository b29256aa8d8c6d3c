/* A kernel's hardware counters, by way of `ncu`, the command line of Nsight Compute. */
#pragma once

#include "gate/causes/suspects.h"
#include "runner/workspace/workspace.h"

/* One side's run under ncu. */
typedef struct {
    const SideDir *dir;
    Side side;
    const char *ncu;
    const char *folder;  /* empty, for its files */
    GPtrArray *suspects; /* which that side has */
    gint64 deadline;     /* for reading its report */
    guint found;         /* how many of the suspects have their counters */
    gint64 size;         /* of the report when it was last read */
} Profiling;

/* False for a collective, which would hang. */
bool counters_can_read(const Suspect *suspect);

/* What goes before a command's arguments to profile the first launch of each shape of the suspects.
 * With `on_request`, only launches after a cuProfilerStart count. The clocks are left alone. */
GStrv counters_wrapper(const Profiling *profiling, bool on_request, GError **error);

/* ncu saves each launch at once. This adds any new ones to the counters of a Profiling's suspects,
 * and says whether all have theirs, so that the program can be ended. */
bool counters_poll(void *data);

/* The same once the program has ended, with its `failure` or NULL. Fails if no suspect has any. */
bool counters_collect(Profiling *profiling, const GError *failure, GError **error);

/* The same from ncu's raw page as CSV, which is cut up. Returns how many suspects it had. */
guint counters_read(char *csv, GPtrArray *suspects, Side side);
