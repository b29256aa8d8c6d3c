/* Nobody knows in advance how much room a build or a benchmark needs. So kept builds give way
 * afterwards: a gate that runs out of room drops them all, and starts again. */
#pragma once

#include "engine/stages.h"

/* If the comparison has failed for lack of room that kept builds took, frees that room, and resets
 * the comparison to `unbuilt` for another attempt. That one keeps nothing. */
bool room_reclaim(Pipeline *pipeline, const Comparison *unbuilt);
