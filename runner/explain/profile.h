/* Where a program's CPU time goes, by symbol and by call stack, according to `perf`. */
#pragma once

#include "gate/causes/lines.h"
#include "gate/model/result.h"
#include "runner/workspace/workspace.h"

/* What goes before a command's arguments to record it in `folder`. */
GStrv profile_wrapper(const char *folder);

/* Whether perf is installed and may record. If not, the error's first line says why. */
bool profile_usable(const SideDir *dir, const char *folder, GError **error);

/* Sets `side`'s part of the run's `profile` and `stacks`, and returns the seconds that were
 * sampled, or 0. The side dir has to be entered still, since symbols are looked up in its files. */
double profile_read(const SideDir *dir, const char *folder, Side side, BenchmarkRun *run,
                    GError **error);

/* Before ranking: the function that took the added time, or NULL if the samples leave a doubt. */
const ProfileShift *profile_culprit(const BenchmarkRun *run, const double seconds[SIDE_COUNT]);

/* An array of Cost, for the samples of one symbol in the latest recording. It is empty without
 * debug information. */
GArray *profile_costs(const SideDir *dir, const char *folder, const char *symbol, double timeout);

/* Keeps the symbols that moved most, largest move first, and the stacks that took longest. */
void profile_rank(BenchmarkRun *run);
