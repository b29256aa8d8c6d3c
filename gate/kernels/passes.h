/* The typical pass through a range, for two processes that took turns.
 *
 * Their n-th passes ran within milliseconds of each other, so the host's wandering speed cancels in
 * each ratio, and the median ratio ignores the passes that it struck all the same. Only these two
 * processes are used, and both alike, so pairs stay independent and the coin still decides. */
#pragma once

#include "gate/model/reading.h"

/* Replaces the mean of each range that both processes passed through equally often. */
void passes_match(Readings *base, Readings *head);
