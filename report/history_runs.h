#pragma once

#include "gate/summary.h"

/* A table of a list of RunSummary. */
char *report_runs(const GPtrArray *runs, bool colour);
