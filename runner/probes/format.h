#pragma once

#include "runner/measure/probe.h"

/* Whether each copy can be given a results file of its own, since the command names that file. */
bool results_can_be_private(const BenchmarkRow *row);
