#pragma once

#include "config/rows.h"
#include "engine/stages.h"

/* Runs a row once more on each side under `perf`, and gives its worst metric the function and the
 * line. A row whose processes are too short to be sampled is left alone. */
bool explain_cpu_time(Pipeline *pipeline, const MatrixRow *row, BenchmarkRun *run, GError **error);
