/* The typical pass through a range, for two processes that took turns. The runs that a server
 * answers are passes too.
 *
 * Their n-th passes ran within milliseconds of each other, so the host's wandering speed cancels in
 * each ratio, and the median ratio ignores the passes that it struck all the same. Only these two
 * processes are used, and both alike, so pairs stay independent and the coin still decides.
 *
 * A pass of thousands of launches lasts many turns, and the host strikes some part of each. Such
 * passes are compared slice by slice. Every slice is given the median ratio of them all, except as
 * far as the passes agree that its own is another, as when head stalls at one place in each. */
#pragma once

#include "gate/model/reading.h"

/* Replaces the mean of each reading of which both have equally many passes. */
void passes_match(Readings *base, Readings *head);
