/* A kernel's hardware counters, by way of `ncu`, the command line of Nsight Compute. */
#pragma once

#include "gate/causes/suspects.h"
#include "runner/workspace/workspace.h"

/* What goes before a command's arguments to profile the first launch of each shape of the suspects
 * that `side` has, into `folder`. NULL if it has none of them. The clocks are left alone. */
GStrv counters_wrapper(const char *ncu, const GPtrArray *suspects, Side side, const char *folder);

/* Adds what `folder` holds to the suspects' counters. `failure` is how the command ended, or NULL:
 * ncu saves each launch at once, so one that was cut short may have left all that is needed. */
bool counters_collect(const SideDir *dir, const char *ncu, const char *folder,
                      const GError *failure, double timeout, GPtrArray *suspects, Side side,
                      GError **error);

/* The same from ncu's raw page as CSV, which is cut up. Returns how many suspects it had. */
guint counters_read(char *csv, GPtrArray *suspects, Side side);
