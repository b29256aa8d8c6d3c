/* The gate's engine on the variants of a config, in the current folder: nothing is checked out or
 * built. The result has a comparison for each variant against its benchmark's first. */
#pragma once

#include "cli/pipeline.h"

/* Never fails: what went wrong is in the result, which is concluded but not yet stored. */
Result *rivalry_run(const Request *request, Config *config);
