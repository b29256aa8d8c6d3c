#include "runner/measure/turns.h"

#include "helpers/tracer/protocol.h"
#include "runner/gpu/trace.h"
#include "runner/process/cancel.h"
#include "runner/process/family.h"
#include "runner/workspace/page_cache.h"
#include "util/file.h"
#include "util/list.h"
#include "util/log.h"
#include "util/own.h"

#include <fcntl.h>
#include <math.h>
#include <sched.h>
#include <sys/file.h>
#include <unistd.h>

/* A slice lasts for one poll where it is measured, and longer while a GPU program loads. */
#define POLL_MILLISECONDS 5
#define LOADING_SLICE_SECONDS 0.15

/* Slices without a new request, after which those who wait for a turn wait for nobody else. */
#define PATIENCE 2

/* A process computes if it runs at this many polls in a row. At one, a timer may have woken it. */
#define COMPUTING_POLLS 2

typedef enum {
    FREE,    /* it is loading, ending, or doing anything else that needs no turn */
    WAITING, /* for a turn */
    PLAYING,
    OVER,
} Activity;

typedef struct {
    Execution *execution;
    Job *job; /* NULL before it starts and once it is over */
    Activity activity;
    bool under_way; /* it has had a slice since its last turn */
    bool aside;     /* it is free, but its time is measured */
    guint running;  /* at so many of the latest polls, while it was aside */
    Descriptor ask, go, lock;
    gint64 stopped; /* when, in nanoseconds */
    double ran;     /* seconds */
    Thread lone;    /* the only one that ran at the end of its last slice */
} Player;

typedef struct {
    const TurnRules *rules;
    Player *players;
    guint count;
    Census *census;
    TurnGrant grant;
    cpu_set_t cpus; /* those that we may use */
    bool begun;     /* some turn has been given */
    Thread latest;  /* the `lone` of whoever had the last slice */
} Table;

#define FOR_EACH_PLAYER(player, table)                                                             \
    for (Player *player = (table)->players; player < (table)->players + (table)->count; player++)

guint *shuffled(guint count, GRand *coin)
{
    guint *order = g_new(guint, count);
    for (guint i = 0; i < count; i++) {
        guint at = g_rand_int_range(coin, 0, (gint32)i + 1);
        order[i] = at < i ? order[at] : i;
        order[at] = i;
    }
    return order;
}

static bool is_traced(const Player *player)
{
    return player->execution->row->benchmark->gpu;
}

/* Opened for both reading and writing, a pipe never blocks either end and never reaches its end. */
static bool make_pipe(const Execution *execution, const char *name, Descriptor *pipe,
                      GError **error)
{
    g_autofree char *path = g_build_filename(execution->scratch, name, NULL);
    return (*pipe = own_pipe(path, error)) >= 0;
}

/* An arm's executions share the lock of its first, which is that one's scratch folder. */
static bool connect_pipes(Table *table, Player *player, GError **error)
{
    Execution *execution = player->execution;
    const Player *first = table->players;
    while (first->execution->arm != execution->arm)
        first++;
    execution_setenv(execution, TRACER_TURNS_VARIABLE, execution->scratch);
    execution_setenv(execution, TRACER_LOCK_VARIABLE, first->execution->scratch);
    player->lock = open(first->execution->scratch, O_RDONLY | O_CLOEXEC);
    return make_pipe(execution, TURN_ASK_PIPE, &player->ask, error) &&
           make_pipe(execution, TURN_GO_PIPE, &player->go, error);
}

static bool start(Table *table, Player *player, GError **error)
{
    if (player->execution->asks && !connect_pipes(table, player, error))
        return false;
    Process process = execution_process(player->execution);
    return (player->job = job_start(&process, &player->execution->outcome, error));
}

static GArray *launchers_of(const GPtrArray *group)
{
    GArray *launchers = g_array_new(FALSE, FALSE, sizeof(pid_t));
    FOR_EACH (const Player, player, group) {
        if (player->job)
            g_array_append_vals(launchers, &(pid_t){job_pid(player->job)}, 1);
    }
    return launchers;
}

/* Each CPU's speed wanders by itself, so a lone thread goes on where the last one left off. */
static Thread to_move(const Table *table, const Player *player)
{
    return (Thread){table->latest.id ? player->lone.id : 0, table->latest.cpu};
}

static bool resume(Table *table, GPtrArray *group, GError **error)
{
    g_autoptr(GArray) launchers = launchers_of(group);
    gint64 now = g_get_real_time() * 1000;
    families_resume(table->census, (pid_t *)launchers->data, launchers->len,
                    to_move(table, group->pdata[0]));
    FOR_EACH (Player, player, group) {
        if (player->job)
            g_array_append_vals(player->execution->held, &(Interval){player->stopped, now}, 1);
        else if (!start(table, player, error))
            return false;
    }
    return true;
}

static void stop(Table *table, GPtrArray *group, Activity activity)
{
    g_autoptr(GArray) launchers = launchers_of(group);
    gint64 now = families_stop(table->census, (pid_t *)launchers->data, launchers->len);
    FOR_EACH (Player, player, group) {
        player->stopped = now;
        player->under_way = activity == FREE;
    }
}

static bool grant(const Table *table, const Player *player, GError **error)
{
    return write(player->go, &table->grant, sizeof table->grant) == sizeof table->grant ||
           fail_errno(error, "cannot give a process its turn");
}

/* A GPU program always has its device open, and is known to collide only once it fails. */
static bool may_hold(const Table *table, const Player *player)
{
    return is_traced(player) || family_shares_nothing(table->census, job_pid(player->job),
                                                      player->execution->dir->folder);
}

/* Takes in what it has said and printed in the last `seconds`. */
static bool attend(const Table *table, Player *player, double seconds, GError **error)
{
    if (!player->job)
        return true;
    for (char word; read(player->ask, &word, 1) == 1;) {
        player->aside = word == TURN_ASIDE;
        if (may_hold(table, player))
            player->activity = word == TURN_ASK ? WAITING : FREE;
        else if (word == TURN_ASK && !grant(table, player, error))
            return false;
    }
    player->ran += seconds;
    bool late = player->ran > table->rules->timeout;
    if (job_attend(player->job) && !late)
        return true;
    player->activity = OVER;
    return job_finish(g_steal_pointer(&player->job), late ? table->rules->timeout : 0, error);
}

/* An autotuner that is timing something holds the lock, and is not to be stopped meanwhile. */
static bool may_stop(const Table *table, Player *player)
{
    return is_traced(player) ? flock(player->lock, LOCK_SH | LOCK_NB) == 0
                             : family_only_computes(table->census, job_pid(player->job),
                                                    player->execution->dir->folder, &player->lone);
}

static bool any_in(const GPtrArray *group, Activity activity)
{
    FOR_EACH (const Player, player, group) {
        if (player->activity == activity)
            return true;
    }
    return false;
}

/* One census serves all of the players that are aside. */
static void note_who_runs(const Table *table, GPtrArray *group)
{
    bool counted = false;
    FOR_EACH (Player, player, group) {
        bool watched = player->job && player->aside;
        if (watched && !counted)
            census_take(table->census);
        counted = counted || watched;
        bool runs =
            watched && family_is_running(table->census, job_pid(player->job), TRACER_THREAD);
        player->running = runs ? player->running + 1 : 0;
    }
}

/* A sleep or a read would go on while its process is stopped, and be lost from its time. */
static bool any_is_asleep(const GPtrArray *group)
{
    FOR_EACH (const Player, player, group) {
        if (player->job && player->aside && player->running < COMPUTING_POLLS)
            return true;
    }
    return false;
}

static void await_news(const GPtrArray *group, int milliseconds)
{
    g_autoptr(GArray) waits = g_array_new(FALSE, FALSE, sizeof(struct pollfd));
    g_array_append_vals(waits, &(struct pollfd){cancel_descriptor(), POLLIN}, 1);
    FOR_EACH (const Player, player, group) {
        struct pollfd own[JOB_WAITS + 1] = {{player->ask, POLLIN}};
        if (player->job) {
            job_waits(player->job, own + 1);
            g_array_append_vals(waits, own, G_N_ELEMENTS(own));
        }
    }
    poll((struct pollfd *)waits->data, waits->len, milliseconds);
}

/* Lets some players of one arm run while any is in `activity`, for about `seconds` at most. */
static bool let_run(Table *table, GPtrArray *group, Activity activity, double seconds,
                    GError **error)
{
    Player *first = group->pdata[0];
    SideDir *dir = first->execution->dir;
    if (!side_dir_enter(dir, error) || (activity == FREE && !page_cache_show_times(dir, error)) ||
        !resume(table, group, error))
        return false;

    g_autoptr(GTimer) timer = g_timer_new();
    for (double ran = 0, before;
         any_is_asleep(group) ||
         (any_in(group, activity) && (ran < seconds || !may_stop(table, first)));) {
        await_news(group, isinf(seconds) && !any_is_asleep(group) ? 1000 : POLL_MILLISECONDS);
        before = ran;
        ran = g_timer_elapsed(timer, NULL);
        FOR_EACH (Player, player, group) {
            if (!cancel_check(error) || !attend(table, player, ran - before, error))
                return fail_within(error, "on %s: ", dir->name);
        }
        note_who_runs(table, group);
    }
    stop(table, group, activity);
    flock(first->lock, LOCK_UN);
    table->latest = first->lone;
    return true;
}

static guint count_in(const Table *table, Activity activity)
{
    guint count = 0;
    FOR_EACH_PLAYER (player, table)
        count += player->activity == activity;
    return count;
}

/* The driver serves those first that come first, as processes start and as they end. So within each
 * pair the coin says who goes first, or one arm would be ahead in all of them. */
static bool may_run(const Table *table, const Player *player)
{
    bool first = (player - table->players) % table->rules->arms == 0;
    return first || player[-1].activity != FREE || player[-1].under_way;
}

/* A program's own timers would count the time between slices. And with one GPU process an arm, the
 * coin is enough to make the arms load alike. */
static double slice_seconds(const Table *table)
{
    if (!is_traced(table->players) && !table->rules->whole)
        return POLL_MILLISECONDS / 1e3;
    return table->count > table->rules->arms ? LOADING_SLICE_SECONDS : INFINITY;
}

static bool give_slices(Table *table, GError **error)
{
    guint arms = table->rules->arms;
    g_autofree guint *order = shuffled(arms, table->rules->coin);
    for (guint i = 0; i < arms; i++) {
        g_autoptr(GPtrArray) group = g_ptr_array_new();
        FOR_EACH_PLAYER (player, table) {
            if (player->activity == FREE && may_run(table, player) &&
                player->execution->arm == table->players[order[i]].execution->arm)
                g_ptr_array_add(group, player);
        }
        if (group->len && !let_run(table, group, FREE, slice_seconds(table), error))
            return false;
    }
    return true;
}

static bool give_turn(Table *table, Player *player, GError **error)
{
    g_autoptr(GPtrArray) alone = g_ptr_array_new();
    g_ptr_array_add(alone, player);
    player->activity = PLAYING;
    return grant(table, player, error) && let_run(table, alone, PLAYING, INFINITY, error);
}

static bool give_round(Table *table, GError **error)
{
    guint arms = table->rules->arms;
    g_autofree guint *pairs = shuffled(table->count / arms, table->rules->coin);
    for (guint pair = 0; pair < table->count / arms; pair++) {
        g_autofree guint *order = shuffled(arms, table->rules->coin);
        for (guint i = 0; i < arms; i++) {
            Player *player = &table->players[pairs[pair] * arms + order[i]];
            if (player->activity == WAITING && !give_turn(table, player, error))
                return false;
        }
    }
    return true;
}

/* Every turn is on one CPU, whose speed then all share. We use it in between, since a virtual CPU
 * that goes idle may wake up on another core. */
static bool give_turns(Table *table, GError **error)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(table->grant.cpu, &one);
    table->begun = true;
    sched_setaffinity(0, sizeof one, &one);
    bool given = give_round(table, error);
    sched_setaffinity(0, sizeof table->cpus, &table->cpus);
    return given;
}

/* The first turn waits until all have asked for one. Later turns wait only briefly for a player
 * that is free, since it may be ending and never ask again. */
static bool play(Table *table, GError **error)
{
    for (guint idle = 0; count_in(table, OVER) < table->count;) {
        guint before = count_in(table, WAITING);
        if (!give_slices(table, error))
            return false;
        guint free = count_in(table, FREE), waiting = count_in(table, WAITING);
        idle = waiting > before ? 0 : idle + 1;
        if (waiting && (!free || (table->begun && idle >= PATIENCE)) && !give_turns(table, error))
            return false;
        log_status("%s: %u processes are %s", table->players->execution->row->name, table->count,
                   table->begun || !is_traced(table->players) ? "taking turns" : "starting");
    }
    return true;
}

/* The first ones tend to take the interrupts. */
static int last_of(const cpu_set_t *cpus)
{
    int cpu = CPU_SETSIZE - 1;
    while (cpu > 0 && !CPU_ISSET(cpu, cpus))
        cpu--;
    return cpu;
}

static void table_clear(Table *table)
{
    FOR_EACH_PLAYER (player, table) {
        if (player->job)
            job_kill(player->job);
    }
    FOR_EACH_PLAYER (player, table) {
        if (player->job)
            job_finish(player->job, 0, NULL);
        descriptor_close(&player->ask);
        descriptor_close(&player->go);
        descriptor_close(&player->lock);
    }
    census_free(table->census);
    g_free(table->players);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Table, table_clear)

bool turns_run(GPtrArray *executions, const TurnRules *rules, GError **error)
{
    g_auto(Table) table = {rules, g_new(Player, executions->len), executions->len, census_new()};
    sched_getaffinity(0, sizeof table.cpus, &table.cpus);
    table.grant = (TurnGrant){last_of(&table.cpus), rules->whole};
    for (guint i = 0; i < table.count; i++)
        table.players[i] = (Player){executions->pdata[i], .ask = -1, .go = -1, .lock = -1};
    return play(&table, error);
}
