/* Which operator of PyTorch, and which line of the project's Python, launches a kernel. In an extra
 * run under the tracer, helpers/python/cases/noisegate_origins.py opens an NVTX range for each. */
#pragma once

#include "gate/causes/suspects.h"
#include "runner/workspace/workspace.h"

/* The variables of such a run on `dir`, which leaves its traces in `folder`. */
Facts *origins_variables(const SideDir *dir, const char *folder, GError **error);

/* Sets the `launch` and `operation` of the suspects, all of which head has. `changed` is as for
 * source_line_choose. */
bool origins_read(const char *folder, const GPtrArray *suspects, SideDir *const dirs[SIDE_COUNT],
                  char *const *changed, GError **error);
