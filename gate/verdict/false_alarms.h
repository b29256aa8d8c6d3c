/* How the chance of failing with no real change is shared out. */
#pragma once

#include <glib.h>

/* With no real change, at most this share of whole runs fails. */
#define FALSE_ALARM_BUDGET 0.01

/* The share of one comparison in one row. `rows` counts those of all shards, so that the budget
 * holds for a fleet as a whole. Every one of a row's `arms` but the first is compared with that. */
double false_alarm_share(guint rows, guint arms);
