/* Measuring the same code twice would only give a real regression a second chance to pass. So what
 * was reused of base is first made again, in a copy, and for the rows that fail alone. */
#pragma once

#include "engine/stages.h"

/* Whether all of it came out the same. An autotuner's decisions hardly ever do. */
bool prepare_again(Pipeline *pipeline);
