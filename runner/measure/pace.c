#include "runner/measure/pace.h"

#include <math.h>

/* A row that looks like a regression may take this many budgets in all. */
#define OVERTIME 2

/* The part of the budget that is spent even on a row that is decided. */
#define AMPLE_SHARE (1.0 / 3)

Pace pace_begin(double (*clock)(void), double budget, double allowed)
{
    budget = fmin(budget, allowed / OVERTIME);
    return (Pace){clock, .since = clock(), .share = 1, .budget = budget, OVERTIME * budget};
}

static double spent(const Pace *pace)
{
    return pace->spent + pace->share * (pace->clock() - pace->since);
}

void pace_share(Pace *pace, double share)
{
    pace->spent = spent(pace);
    pace->since = pace->clock();
    pace->share = share;
}

void pace_warmed(Pace *pace)
{
    pace->warmed = spent(pace);
}

void pace_add(Pace *pace, guint pairs, double seconds)
{
    if (pace->outdated)
        pace->seconds = pace->blocks = pace->pairs = 0;
    pace->outdated = false;
    pace->blocks++;
    pace->pairs += pairs;
    pace->seconds += seconds;
}

double pace_elapsed(const Pace *pace)
{
    return spent(pace) - pace->warmed;
}

double pace_left(const Pace *pace)
{
    return pace->limit - spent(pace);
}

/* A small block takes nearly as long as a large one, so only whole blocks count. */
static guint pairs_within(const Pace *pace, guint pairs, double seconds)
{
    double blocks = floor(fmax(fmin(seconds, pace_left(pace)), 0) * pace->blocks / pace->seconds);
    return (guint)fmin(pairs + blocks * pace->pairs / pace->blocks, MOST_PAIRS);
}

Room pace_room(const Pace *pace, guint pairs)
{
    double elapsed = pace_elapsed(pace);
    return (Room){pairs_within(pace, pairs, AMPLE_SHARE * pace->budget - elapsed),
                  pairs_within(pace, pairs, pace->budget - elapsed),
                  pairs_within(pace, pairs, INFINITY)};
}
