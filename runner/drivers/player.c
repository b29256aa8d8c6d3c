#include "runner/drivers/player.h"

#include "helpers/tracer/protocol.h"
#include "runner/gpu/trace.h"
#include "runner/process/cancel.h"
#include "util/file.h"
#include "util/list.h"
#include "util/own.h"

#include <math.h>
#include <sched.h>
#include <unistd.h>

#define POLL_SECONDS 0.005
#define IDLE_POLL_SECONDS 1

/* A process computes if it runs at this many polls in a row. At one, a timer may have woken it. */
#define COMPUTING_POLLS 2

Player *player_new(Block *block, guint arm)
{
    rig_begin(block);
    return g_memdup2(&(Player){{arm}, block, block->rig, .ask = -1, .go = -1}, sizeof(Player));
}

void player_free(void *data)
{
    Player *player = data;
    g_clear_error(&player->instance.failure);
    g_clear_pointer(&player->execution, execution_free);
    descriptor_close(&player->ask);
    descriptor_close(&player->go);
    g_free(player);
}

bool player_prepare(Player *player, guint slot, GError **error)
{
    Instance *instance = &player->instance;
    if (!(player->execution = execution_new(player->rig->row, instance->arm, false, slot, error)))
        return false;
    const Block *block = player->block;
    player->execution->open_cases = block->open_cases;
    player->execution->alive =
        block->plan->driver->series ? block->company->pairs * block->arms->len : 1;
    if (!probe_set_start(player->rig->probes, player->execution, &instance->failure))
        instance->activity = ACTIVITY_OVER;
    return true;
}

/* Opened for both reading and writing, a pipe never blocks either end and never reaches its end. */
static bool make_pipe(const Execution *execution, const char *name, Descriptor *pipe,
                      GError **error)
{
    g_autofree char *path = g_build_filename(execution->scratch, name, NULL);
    return (*pipe = own_pipe(path, error)) >= 0;
}

static bool connect_pipes(Player *player, GError **error)
{
    execution_setenv(player->execution, TRACER_TURNS_VARIABLE, player->execution->scratch);
    return make_pipe(player->execution, TURN_ASK_PIPE, &player->ask, error) &&
           make_pipe(player->execution, TURN_GO_PIPE, &player->go, error);
}

Instance *player_open(Block *block, guint arm, bool asks, GError **error)
{
    Player *player = player_new(block, arm);
    if (player_prepare(player, block->company->instances->len, error) &&
        (!asks || connect_pipes(player, error)))
        return &player->instance;
    if (player->execution)
        probe_set_stop(player->rig->probes, player->execution);
    player_free(player);
    return NULL;
}

static GArray *launchers_of(const GPtrArray *players)
{
    GArray *launchers = g_array_new(FALSE, FALSE, sizeof(pid_t));
    FOR_EACH (const Player, player, players) {
        if (player->job)
            g_array_append_vals(launchers, &(pid_t){job_pid(player->job)}, 1);
    }
    return launchers;
}

/* The first ones tend to take the interrupts. */
static int last_of(const cpu_set_t *cpus)
{
    int cpu = CPU_SETSIZE - 1;
    while (cpu > 0 && !CPU_ISSET(cpu, cpus))
        cpu--;
    return cpu;
}

static bool send_grant(Player *player, TurnGrant grant, GError **error)
{
    player->resting = false;
    return write(player->go, &grant, sizeof grant) == sizeof grant ||
           fail_errno(error, "cannot let a process go on");
}

/* Each CPU's speed wanders by itself, so a lone thread goes on where the last one left off. */
static bool resume(GPtrArray *players, GError **error)
{
    const Player *first = players->pdata[0];
    const Rig *rig = first->rig;
    g_autoptr(GArray) launchers = launchers_of(players);
    gint64 now = g_get_real_time() * 1000;
    families_resume(rig->census, (pid_t *)launchers->data, launchers->len,
                    (Thread){rig->latest.id ? first->lone.id : 0, rig->latest.cpu});
    FOR_EACH (Player, player, players) {
        Execution *execution = player->execution;
        Process process = execution_process(execution);
        if (player->resting && !send_grant(player, (TurnGrant){0}, error))
            return false;
        if (player->job)
            g_array_append_vals(execution->held, &(Interval){player->stopped, now}, 1);
        else if (!(player->job = job_start(&process, &execution->outcome, error)))
            return false;
    }
    return true;
}

static void stop(GPtrArray *players)
{
    Player *first = players->pdata[0];
    g_autoptr(GArray) launchers = launchers_of(players);
    gint64 now = launchers->len
                     ? families_stop(first->rig->census, (pid_t *)launchers->data, launchers->len)
                     : 0;
    FOR_EACH (Player, player, players)
        player->stopped = now;
    first->rig->latest = first->lone;
}

/* A process is interrupted after that many, unless something reads what it would go on to write. */
static guint cases_wanted(const Player *player)
{
    const Benchmark *benchmark = player->rig->row->benchmark;
    char *const *open = player->block->open_cases;
    bool read = benchmark_times_itself(benchmark) || !strv_empty(benchmark->output);
    return open && !read ? g_strv_length((GStrv)open) : G_MAXUINT;
}

/* Takes in what it has said and printed in the last `seconds`. */
static void attend(Player *player, double seconds)
{
    Instance *instance = &player->instance;
    for (char word; player->ask >= 0 && read(player->ask, &word, 1) == 1;) {
        player->aside = word == TURN_ASIDE;
        player->resting = word == TURN_REST;
        player->rests += player->resting;
        instance->activity = word == TURN_ASK ? ACTIVITY_WAITING : ACTIVITY_FREE;
    }
    double patience = player->block->plan->patience;
    bool late = (player->ran += seconds) > patience;
    if (job_attend(player->job) && !late)
        return;
    instance->activity = ACTIVITY_OVER;
    bool interrupted = player->rests && player->rests == cases_wanted(player);
    if (!job_finish(g_steal_pointer(&player->job), late ? patience : 0,
                    interrupted ? NULL : &instance->failure))
        g_prefix_error(&instance->failure, "on %s: ", player->execution->dir->name);
}

/* Whether any is in `activity`, and none has failed. */
static bool are_at(const GPtrArray *players, Activity activity)
{
    bool any = false;
    FOR_EACH (const Instance, instance, players) {
        if (instance->failure)
            return false;
        any = any || instance->activity == activity;
    }
    return any;
}

/* A sleep or a read would go on while its process is stopped, and be lost from its time. */
static bool any_is_asleep(const GPtrArray *players)
{
    FOR_EACH (const Player, player, players) {
        if (player->job && player->aside && player->running < COMPUTING_POLLS)
            return true;
    }
    return false;
}

/* One census serves all of the players that are aside. */
static void note_who_runs(GPtrArray *players)
{
    Census *census = ((Player *)players->pdata[0])->rig->census;
    bool counted = false;
    FOR_EACH (Player, player, players) {
        bool watched = player->job && player->aside;
        if (watched && !counted)
            census_take(census);
        counted = counted || watched;
        bool runs = watched && family_look(census, job_pid(player->job), TRACER_THREAD).running;
        player->running = runs ? player->running + 1 : 0;
    }
}

static void await_news(const GPtrArray *players, double seconds)
{
    g_autoptr(GArray) waits = g_array_new(FALSE, FALSE, sizeof(struct pollfd));
    g_array_append_vals(waits, &(struct pollfd){cancel_descriptor(), POLLIN}, 1);
    FOR_EACH (const Player, player, players) {
        struct pollfd own[JOB_WAITS + 1] = {{player->ask, POLLIN}};
        if (player->job) {
            job_waits(player->job, own + 1);
            g_array_append_vals(waits, own, G_N_ELEMENTS(own));
        }
    }
    descriptors_wait((struct pollfd *)waits->data, waits->len, seconds);
}

bool players_run(GPtrArray *players, Activity activity, double seconds, StopRule *may_stop,
                 GError **error)
{
    const Player *first = players->pdata[0];
    SideDir *dir = first->execution->dir;
    first->block->tell(first->block);
    if (!side_dir_enter(dir, error) ||
        (activity == ACTIVITY_FREE && !page_cache_show_times(dir, error)) ||
        !resume(players, error))
        return false;

    g_autoptr(GTimer) timer = g_timer_new();
    for (double ran = 0, before;
         any_is_asleep(players) ||
         (are_at(players, activity) && (ran < seconds || (may_stop && !may_stop(players))));) {
        await_news(players,
                   isinf(seconds) && !any_is_asleep(players) ? IDLE_POLL_SECONDS : POLL_SECONDS);
        before = ran;
        ran = g_timer_elapsed(timer, NULL);
        FOR_EACH (Player, player, players) {
            if (player->job && cancel_check(NULL))
                attend(player, ran - before);
        }
        if (!cancel_check(error))
            return false;
        note_who_runs(players);
        if (floor(ran) > floor(before))
            first->block->tell(first->block);
    }
    stop(players);
    return true;
}

/* Every turn is on one CPU, whose speed then all share. We wait there too, since a virtual CPU that
 * goes idle may wake up on another core. */
bool player_take_turn(Player *player, bool whole, GError **error)
{
    cpu_set_t allowed, one = {0};
    sched_getaffinity(0, sizeof allowed, &allowed);
    TurnGrant grant = {last_of(&allowed), whole, player->rests + 1 == cases_wanted(player)};
    if (!send_grant(player, grant, error))
        return false;

    g_autoptr(GPtrArray) alone = list_of(player);
    player->instance.activity = ACTIVITY_PLAYING;
    CPU_SET(grant.cpu, &one);
    sched_setaffinity(0, sizeof one, &one);
    bool taken = players_run(alone, ACTIVITY_PLAYING, INFINITY, NULL, error);
    sched_setaffinity(0, sizeof allowed, &allowed);
    return taken;
}

void players_close(GPtrArray *players)
{
    bool whole = true;
    FOR_EACH (const Player, player, players) {
        whole = whole && player->execution && player->instance.activity == ACTIVITY_OVER &&
                !player->instance.failure;
        if (player->job)
            job_kill(player->job);
    }
    FOR_EACH (Player, player, players) {
        if (player->job)
            job_finish(g_steal_pointer(&player->job), 0, NULL);
        if (player->execution)
            probe_set_stop(player->rig->probes, player->execution);
    }
    FOR_EACH (Player, player, whole ? players : NULL) {
        Instance *instance = &player->instance;
        if (!instance->readings &&
            probe_set_read(player->rig->probes, player->execution, &instance->failure))
            instance->readings = player->execution->readings;
        instance->disturbance = player->execution->disturbance;
    }
}
