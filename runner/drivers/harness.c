/* A harness times its own cases, so it is stopped only where it asks for a turn, between them. */
#include "runner/drivers/player.h"

#include <math.h>

static Instance *open_harness(Block *block, guint arm, GError **error)
{
    return player_open(block, arm, true, error);
}

static bool run_to_next_case(GPtrArray *players, GError **error)
{
    return players_run(players, ACTIVITY_FREE, INFINITY, NULL, error);
}

static bool run_case(Instance *instance, GError **error)
{
    return player_take_turn((Player *)instance, true, error);
}

const Driver driver_harness = {
    .name = "harness",
    .series = "in turns",
    .open = open_harness,
    .advance = run_to_next_case,
    .turn = run_case,
    .close = players_close,
    .free = player_free,
};
