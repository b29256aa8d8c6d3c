/* On a pull request, head is usually GitHub's test merge. Its lines are not numbered as those of
 * the commit that the author pushed, which is what the pull request's diff shows and annotates. */
#pragma once

#include "engine/stages.h"
#include "gate/causes/lines.h"

/* A line of head as the pushed commit numbers it; none if only the target branch has it. It stays
 * as it is where the two cannot be compared: in a submodule, a generated file, or without a clone.
 */
SourceLine line_as_pushed(const Pipeline *pipeline, SourceLine line);
