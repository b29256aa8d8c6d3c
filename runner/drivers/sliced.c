/* A shared machine's speed can change by half within a second. Slices give both sides the same
 * machine. The plan allows them only for one thread that never waited in either side's warm-up. */
#include "runner/drivers/player.h"

#define SLICE_SECONDS 0.005

static Instance *open_sliced(Block *block, guint arm, GError **error)
{
    return player_open(block, arm, false, error);
}

/* A wait that the warm-ups did not show has to count in full too. */
static bool computes(GPtrArray *players)
{
    Player *player = players->pdata[0];
    census_take(player->rig->census);
    Sighting seen = family_look(player->rig->census, job_pid(player->job), NULL);
    player->lone = seen.lone;
    return seen.running && !seen.resting;
}

static bool give_slice(GPtrArray *players, GError **error)
{
    return players_run(players, ACTIVITY_FREE, SLICE_SECONDS, computes, error);
}

const Driver driver_sliced = {
    .name = "sliced",
    .series = "in turns",
    .open = open_sliced,
    .advance = give_slice,
    .close = players_close,
    .free = player_free,
};
