/* How long a row's interpreter takes to get ready, so that `check` can tell a script that only
 * defines benchmarks from one that runs them. */
#pragma once

#include "runner/measure/probe.h"

/* The seconds that head's interpreter needs to start and, in Python, to make the script's imports.
 * 0 for a row that is not judged by its process's time, or whose command is anything else. */
double start_up_seconds(const BenchmarkRow *row);
