/* Where a program's CPU time goes, by symbol and by call stack, according to `perf`. */
#pragma once

#include "gate/model/result.h"
#include "runner/workspace/workspace.h"

/* The most symbols that are reported, and the least that their share must move. */
#define MOST_SHIFTS 10
#define LEAST_SHIFT 0.005

/* What goes before a command's arguments to record it in the file `recording`. */
GStrv profile_wrapper(const char *recording);

/* Whether perf is installed and may record. If not, the error's first line says why. */
bool profile_usable(const SideDir *dir, const char *recording, GError **error);

/* Sets `side`'s part of the run's `profile` and `stacks`. The side dir has to be entered still,
 * since symbols are looked up in its files. */
bool profile_read(const SideDir *dir, const char *recording, Side side, BenchmarkRun *run,
                  GError **error);

/* Keeps the symbols that moved most, largest move first, and the stacks that took longest. */
void profile_rank(BenchmarkRun *run);
