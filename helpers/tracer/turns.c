/* Measured work is what is launched inside a measured range or, if none is named, all work. It is
 * launched only during a turn, and a turn ends only with the GPU idle, so no two processes' work
 * ever overlaps. Once a turn has lasted long enough, it ends at the first of these:
 *
 *   - the start of a pass, where we wait for the GPU ourselves;
 *   - a launch, if the program has just waited for all of its work.
 *
 * A program that leaves the GPU idle outside a range gives its turn back, to go on beside others.
 * If no range is named, that time is still measured, so the program only steps aside.
 *
 * Where a harness has cases, only those are measured, and each is one turn. Their warm-ups have
 * nobody to ask for turns, and share the GPU by the lock of helpers/tracer/sharing.c alone. */
#include "helpers/tracer/tracer.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* In nanoseconds. Turns grow with the time had so far, so that a long program does not need many.
 */
#define SHORTEST_TURN 2000000
#define TURN_GROWTH 64

/* A process's threads all wake when it is resumed. This lets them go back to sleep. */
#define SETTLING_NANOSECONDS 300000

/* Ticks without a call, after which a turn is given back if the GPU is known to be idle. If that is
 * not known, CUPTI is asked after the second number of ticks. */
#define IDLE_TICKS 4
#define SILENT_TICKS 20

static struct {
    pthread_mutex_t lock;
    bool wanted, by_cases;
    const char *folder; /* NULL if the lock alone gives the turns */

    bool mine;           /* it has a turn */
    TurnGrant grant;     /* the latest */
    uint64_t began, had; /* this turn's start, and the length of the earlier ones */

    int passes, calls, captures; /* under way */
    bool busy;                   /* work may be unfinished */
    CUstream stream;             /* of all the kernels in that, or ANY_STREAM */
    bool computing;              /* there are kernels in it */
    uint64_t launches;
    unsigned quiet; /* ticks since the last call */
} turn = {.lock = PTHREAD_MUTEX_INITIALIZER};

static _Thread_local uint64_t launches_before_sync;

static void leave_to_parent(void)
{
    turn.wanted = false;
}

__attribute__((constructor)) static void find_folder(void)
{
    turn.folder = getenv(TRACER_TURNS_VARIABLE);
    turn.by_cases = getenv(TRACER_CASES_VARIABLE);
    turn.wanted = turn.folder || (turn.by_cases && getenv(TRACER_LOCK_VARIABLE));
    pthread_atfork(NULL, NULL, leave_to_parent);
}

bool turns_wanted(void)
{
    return turn.wanted;
}

static int open_pipe(const char *name, int flags)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", turn.folder, name);
    return open(path, flags | O_CLOEXEC);
}

/* The process may be stopped as soon as it has spoken. */
static bool say(char word)
{
    if (turn.mine)
        turn.had += output_time() - turn.began;
    turn.mine = false;
    int pipe = open_pipe(TURN_ASK_PIPE, O_WRONLY);
    bool said = write(pipe, &word, 1) == 1;
    close(pipe);
    return said;
}

static bool await_grant(TurnGrant *grant)
{
    int pipe = open_pipe(TURN_GO_PIPE, O_RDONLY);
    ssize_t count;
    while ((count = read(pipe, grant, sizeof *grant)) < 0 && errno == EINTR)
        continue;
    close(pipe);
    return count == sizeof *grant;
}

static void confine_to(int cpu, const cpu_set_t *allowed)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(cpu, &one);
    if (CPU_ISSET(cpu, allowed))
        sched_setaffinity(0, sizeof one, &one);
}

/* The thread wakes up on the turn's CPU, and tends to stay there. It is not left pinned, since any
 * thread that it starts would be pinned too. */
static void wait_for_turn(void)
{
    cpu_set_t allowed = {0};
    sched_getaffinity(0, sizeof allowed, &allowed);
    confine_to(turn.grant.cpu, &allowed);
    if (!say(TURN_ASK) || !await_grant(&turn.grant))
        output_fault("a process could not wait for its turn: say `at_once: 1`");
    confine_to(turn.grant.cpu, &allowed);
    for (uint64_t start = output_time(); output_time() - start < SETTLING_NANOSECONDS;)
        sched_yield();
    sched_setaffinity(0, sizeof allowed, &allowed);
}

static void note_idle(void)
{
    turn.busy = turn.computing = false;
}

static void take_turn(void)
{
    int saved = errno;
    if (turn.launches)
        calls_synchronize();
    note_idle();
    sharing_end();

    uint64_t asked = output_time();
    if (turn.folder)
        wait_for_turn();
    else
        sharing_begin(true);
    turn.mine = true;
    turn.quiet = 0;
    turn.began = output_time();
    output_line(TRACE_HELD, NUMBERS(asked, turn.began), NULL);
    errno = saved;
}

static bool has_had_enough(void)
{
    uint64_t lasted = output_time() - turn.began;
    return !turn.grant.whole && lasted >= SHORTEST_TURN && lasted >= turn.had / TURN_GROWTH;
}

/* Nothing runs while a graph is captured, and waiting for the GPU would spoil the capture. */
void turns_take(void)
{
    if (!turn.wanted)
        return;
    pthread_mutex_lock(&turn.lock);
    if (!turn.captures && !calls_blocked() && (!turn.mine || (!turn.passes && has_had_enough())))
        take_turn();
    turn.quiet = 0;
    pthread_mutex_unlock(&turn.lock);
}

void turns_pass_begins(void)
{
    turns_take();
    if (!turn.wanted)
        return;
    pthread_mutex_lock(&turn.lock);
    turn.passes++;
    pthread_mutex_unlock(&turn.lock);
}

void turns_pass_ends(void)
{
    if (!turn.wanted)
        return;
    pthread_mutex_lock(&turn.lock);
    turn.passes--;
    turn.quiet = 0;
    pthread_mutex_unlock(&turn.lock);
}

void turns_rest(void)
{
    if (!turn.wanted)
        return;
    pthread_mutex_lock(&turn.lock);
    note_idle();
    if (turn.mine && turn.folder && say(TURN_REST))
        await_grant(&(TurnGrant){0});
    turn.mine = false;
    sharing_end();
    pthread_mutex_unlock(&turn.lock);
}

/* Work that is still running would be in the time of another process's case. */
static void let_go(void)
{
    if (!turn.mine && !(turn.by_cases && turn.busy))
        sharing_end();
}

static void before_work(CallKind kind, CUstream stream)
{
    bool measured = turn.passes || !(ranges_named() || turn.by_cases);
    if (measured && (!turn.mine || (!turn.by_cases && !turn.busy && has_had_enough())))
        take_turn();
    else if (!turn.mine)
        sharing_begin(kind == CALL_EVENT);

    turn.busy = true;
    turn.launches++;
    if (stream != ANY_STREAM) {
        turn.stream = !turn.computing || turn.stream == stream ? stream : ANY_STREAM;
        turn.computing = true;
    }
}

void turns_call_begins(CallKind kind, CUstream stream)
{
    if (!turn.wanted)
        return;
    pthread_mutex_lock(&turn.lock);
    turn.calls++;
    turn.captures += kind == CALL_CAPTURE_BEGIN;
    if ((kind == CALL_LAUNCH || kind == CALL_EVENT) && !turn.captures)
        before_work(kind, stream);
    launches_before_sync = turn.launches;
    pthread_mutex_unlock(&turn.lock);
}

void turns_call_ends(CallKind kind, CUstream stream)
{
    if (!turn.wanted)
        return;
    pthread_mutex_lock(&turn.lock);
    turn.calls--;
    turn.quiet = 0;
    turn.captures -= kind == CALL_CAPTURE_END && turn.captures;

    bool all = kind == CALL_SYNC_ALL ||
               (kind == CALL_SYNC_STREAM && (!turn.computing || turn.stream == stream));
    if (all && launches_before_sync == turn.launches)
        note_idle();
    if (all || kind == CALL_SYNC_EVENT)
        let_go();
    pthread_mutex_unlock(&turn.lock);
}

/* A program may launch something, never wait for it, and then compile or load for seconds. Waiting
 * for the GPU in its place could block for ever, on a kernel that waits for the host. But CUPTI
 * gives back its last record only when all work has ended. A launch may be holding CUPTI while it
 * waits for our lock, so this is called without it. */
static void ask_whether_idle(uint64_t launches)
{
    if (!activity_collect() || pthread_mutex_trylock(&turn.lock) != 0)
        return;
    if (turn.launches == launches)
        note_idle();
    pthread_mutex_unlock(&turn.lock);
}

bool turns_tick(void)
{
    if (pthread_mutex_trylock(&turn.lock) != 0)
        return false;
    if (!turn.calls && turn.quiet++ > 0)
        let_go();
    bool may_leave = turn.mine && !turn.grant.whole && !turn.passes && !turn.by_cases;
    if (may_leave && !turn.busy && turn.quiet >= IDLE_TICKS)
        say(ranges_named() ? TURN_DONE : TURN_ASIDE);
    bool due = turn.by_cases ? !turn.mine : may_leave && turn.quiet % SILENT_TICKS == 0;
    bool unsure = due && turn.busy && !turn.calls && !turn.captures;
    bool free = !turn.mine;
    uint64_t launches = turn.launches;
    pthread_mutex_unlock(&turn.lock);
    if (unsure)
        ask_whether_idle(launches);
    return free;
}

void turns_finish(void)
{
    if (!turn.wanted || pthread_mutex_trylock(&turn.lock) != 0)
        return;
    sharing_end();
    if (turn.began && turn.folder)
        say(TURN_DONE);
    pthread_mutex_unlock(&turn.lock);
}
