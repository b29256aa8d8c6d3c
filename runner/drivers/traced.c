/* While GPU programs load, the arms alternate in slices, which gives them the same host. With one
 * process an arm, the coin is enough for that. */
#include "runner/drivers/player.h"

#include <fcntl.h>
#include <math.h>
#include <sys/file.h>

#define LOADING_SLICE_SECONDS 0.15

static Instance *open_traced(Block *block, guint arm, GError **error)
{
    return player_open(block, arm, true, error);
}

/* An autotuner that is timing something holds the lock, and is not to be stopped meanwhile. */
static bool keep_tuners_out(GPtrArray *players)
{
    return flock(((Player *)players->pdata[0])->rig->lock, LOCK_SH | LOCK_NB) == 0;
}

/* Between cases, a process holds the lock for as long as any of its work is running. */
static bool find_gpu_idle(GPtrArray *players)
{
    return flock(((Player *)players->pdata[0])->rig->lock, LOCK_EX | LOCK_NB) == 0;
}

static bool advance(GPtrArray *players, StopRule *may_stop, GError **error)
{
    const Player *first = players->pdata[0];
    SideDir *dir = first->execution->dir;
    if (!side_dir_enter(dir, error))
        return false;
    g_auto(Descriptor) lock = first->rig->lock = open(dir->folder, O_RDONLY | O_CLOEXEC);
    return players_run(players, ACTIVITY_FREE,
                       first->block->company->pairs > 1 ? LOADING_SLICE_SECONDS : INFINITY,
                       may_stop, error);
}

static bool load(GPtrArray *players, GError **error)
{
    return advance(players, keep_tuners_out, error);
}

static bool reach_next_case(GPtrArray *players, GError **error)
{
    return advance(players, find_gpu_idle, error);
}

/* A program's own timers would count the time between its turns. */
static bool take_turn(Instance *instance, GError **error)
{
    Player *player = (Player *)instance;
    return player_take_turn(player, benchmark_times_itself(player->rig->row->benchmark), error);
}

const Driver driver_traced = {
    .name = "traced",
    .series = "in turns",
    .open = open_traced,
    .advance = load,
    .turn = take_turn,
    .close = players_close,
    .free = player_free,
};

const Driver driver_cases = {
    .name = "cases",
    .series = "in turns",
    .open = open_traced,
    .advance = reach_next_case,
    .turn = take_turn,
    .close = players_close,
    .free = player_free,
};
