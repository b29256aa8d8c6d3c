/* The probes start and stop around each turn, so they may watch files and servers that all
 * executions share. Each has the same scratch folder, so nothing in its environment tells its arm.
 */
#include "runner/drivers/player.h"
#include "util/list.h"

#include <math.h>

static Instance *open_waiting(Block *block, guint arm, GError **error G_GNUC_UNUSED)
{
    Player *player = player_new(block, arm);
    player->instance.activity = ACTIVITY_WAITING;
    return &player->instance;
}

static bool run_whole(Instance *instance, GError **error)
{
    g_autoptr(GPtrArray) one = list_of(instance);
    instance->activity = ACTIVITY_PLAYING;
    bool ran = player_prepare((Player *)instance, 0, error) &&
               (instance->failure || players_run(one, ACTIVITY_PLAYING, INFINITY, NULL, error));
    players_close(one);
    return ran;
}

const Driver driver_alone = {
    .name = "alone",
    .open = open_waiting,
    .turn = run_whole,
    .close = players_close,
    .free = player_free,
};
