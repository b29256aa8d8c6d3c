/* Saying why, once the verdict stands. Nothing here can change it: whatever goes wrong, a signal or
 * the deadline included, is only a note. */
#pragma once

#include "engine/stages.h"

void explain_changes(Pipeline *pipeline);
