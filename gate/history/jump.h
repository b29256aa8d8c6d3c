/* A jump is the last few values of a series lying far from those before them. It is too young to be
 * told from a spike, so it is shown and fails nothing. */
#pragma once

#include "gate/history/change_points.h"

/* Looks at the points from `start` on, where the last known change ended. */
bool jump_find(const Series *series, guint start, double threshold, Change *jump);
