#pragma once

#include "gate/model/summary.h"

/* A table of a list of RunSummary. */
char *report_runs(const GPtrArray *runs, bool colour);
