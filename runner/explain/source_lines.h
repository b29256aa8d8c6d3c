/* From the places where time is spent to the one line of the project that a reader should see. */
#pragma once

#include "gate/causes/lines.h"
#include "gate/model/metric.h"
#include "runner/workspace/workspace.h"

/* The line that bears the most of an array of Cost, with a strong preference for those that the
 * change touched. A cost counts for its innermost frame that was touched, or else for its innermost
 * one in the project. `changed` are the paths that differ between the sides. */
SourceLine source_line_choose(SideDir *const dirs[SIDE_COUNT], char *const *changed,
                              const GArray *costs);
