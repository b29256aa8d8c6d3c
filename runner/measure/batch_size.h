/* How many of a row's processes are started together. */
#pragma once

#include "runner/measure/warm_up.h"

/* The most pairs in a batch, or 0 to run one process at a time. With more than two arms, a pair is
 * one process of each. */
guint batch_size(const BenchmarkRow *row, const WarmUp *warm_up);

/* Whether the program reads a clock of its own, which would count the others' turns. */
bool batch_needs_whole_turns(const Benchmark *benchmark);

/* Whether the pairs of a row without a GPU may take turns, should the machine's speed wander. */
bool batch_suits_cpu(const BenchmarkRow *row, const WarmUp *warm_up);
