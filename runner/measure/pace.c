#include "runner/measure/pace.h"

#include <math.h>

/* A row that looks like a regression may take this many budgets in all. */
#define OVERTIME 2

/* The part of the budget that is spent even on a row that is decided. */
#define AMPLE_SHARE (1.0 / 3)

static double since(gint64 moment)
{
    return (double)(g_get_monotonic_time() - moment) / G_USEC_PER_SEC;
}

Pace pace_begin(double budget, double allowed)
{
    gint64 now = g_get_monotonic_time();
    budget = fmin(budget, allowed / OVERTIME);
    return (Pace){now, now, budget, OVERTIME * budget};
}

void pace_warmed(Pace *pace)
{
    pace->warmed = g_get_monotonic_time();
}

void pace_add(Pace *pace, guint pairs, double seconds)
{
    if (pace->outdated)
        *pace = (Pace){pace->began, pace->warmed, pace->budget, pace->limit};
    pace->batches++;
    pace->pairs += pairs;
    pace->seconds += seconds;
}

double pace_elapsed(const Pace *pace)
{
    return since(pace->warmed);
}

double pace_left(const Pace *pace)
{
    return pace->limit - since(pace->began);
}

/* A small batch takes nearly as long as a large one, so only whole batches count. */
static guint pairs_within(const Pace *pace, guint pairs, double seconds)
{
    double batches = floor(fmax(fmin(seconds, pace_left(pace)), 0) * pace->batches / pace->seconds);
    return (guint)fmin(pairs + batches * pace->pairs / pace->batches, MOST_PAIRS);
}

Room pace_room(const Pace *pace, guint pairs)
{
    double elapsed = pace_elapsed(pace);
    return (Room){pairs_within(pace, pairs, AMPLE_SHARE * pace->budget - elapsed),
                  pairs_within(pace, pairs, pace->budget - elapsed),
                  pairs_within(pace, pairs, INFINITY)};
}
