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
 * nobody to ask for turns, and share the GPU by the lock of helpers/tracer/sharing.c alone.
 *
 * For the processes of a job, helpers/tracer/job.h decides in place of these rules. */
#include "helpers/tracer/turns.h"

#include "helpers/tracer/activity.h"
#include "helpers/tracer/asking.h"
#include "helpers/tracer/contexts.h"
#include "helpers/tracer/job.h"
#include "helpers/tracer/output.h"
#include "helpers/tracer/ranges.h"
#include "helpers/tracer/sharing.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

/* Ticks without a call, after which a turn is given back if the GPU is known to be idle. If that is
 * not known, CUPTI is asked after the second number of ticks. */
#define IDLE_TICKS 4
#define SILENT_TICKS 20

static struct {
    pthread_mutex_t lock;
    bool wanted, by_cases;
    bool in_job;
    Turn own; /* unless it is in a job */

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
    asking_folder = getenv(TRACER_TURNS_VARIABLE);
    turn.by_cases = getenv(TRACER_CASES_VARIABLE);
    turn.wanted = asking_folder || (turn.by_cases && getenv(TRACER_LOCK_VARIABLE));
    turn.in_job = asking_folder && getenv(TRACER_JOB_VARIABLE);
    pthread_atfork(NULL, NULL, leave_to_parent);
}

bool turns_wanted(void)
{
    return turn.wanted;
}

static void note_idle(void)
{
    turn.busy = turn.computing = false;
}

static void take_turn(void)
{
    int saved = errno;
    if (turn.launches)
        contexts_synchronize();
    note_idle();
    sharing_end();

    uint64_t asked = output_time();
    if (asking_folder)
        asking_wait_for_turn(&turn.own);
    else
        sharing_begin(true);
    asking_begin(&turn.own, asked);
    turn.quiet = 0;
    errno = saved;
}

static void join_job(JobNeed need)
{
    if (job_may_go_on(need))
        return;
    int saved = errno;
    if (turn.busy)
        contexts_synchronize();
    note_idle();
    job_wait(need);
    errno = saved;
}

static void rest_in_job(void)
{
    if (turn.in_job && !turn.passes && !turn.busy)
        job_rest();
}

/* Nothing runs while a graph is captured, and waiting for the GPU would spoil the capture. */
void turns_take(void)
{
    if (!turn.wanted)
        return;
    pthread_mutex_lock(&turn.lock);
    bool may_wait = !turn.captures && !contexts_blocked;
    if (may_wait && turn.in_job)
        join_job(turn.passes ? JOB_MEASURED : JOB_PASS);
    else if (may_wait && (!turn.own.mine || (!turn.passes && asking_has_had_enough(&turn.own))))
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
    rest_in_job();
    turn.quiet = 0;
    pthread_mutex_unlock(&turn.lock);
}

bool turns_rest(void)
{
    if (!turn.wanted)
        return false;
    pthread_mutex_lock(&turn.lock);
    note_idle();
    if (turn.own.mine && asking_folder && asking_say(&turn.own, TURN_REST))
        asking_await(&(TurnGrant){0});
    turn.own.mine = false;
    sharing_end();
    pthread_mutex_unlock(&turn.lock);
    return turn.own.grant.last;
}

/* Work that is still running would be in the time of another process's case. */
static void let_go(void)
{
    if (!turn.in_job && !turn.own.mine && !(turn.by_cases && turn.busy))
        sharing_end();
}

static void before_work(CallKind kind, CUstream stream)
{
    bool measured = turn.passes || !(ranges_named() || turn.by_cases);
    if (turn.in_job)
        join_job(measured ? JOB_MEASURED : JOB_UNMEASURED);
    else if (measured &&
             (!turn.own.mine || (!turn.by_cases && !turn.busy && asking_has_had_enough(&turn.own))))
        take_turn();
    else if (!turn.own.mine && (asking_folder || sharing_is_ours()))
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
    rest_in_job();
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
    bool may_leave = turn.own.mine && !turn.own.grant.whole && !turn.passes && !turn.by_cases;
    if (may_leave && !turn.busy && turn.quiet >= IDLE_TICKS)
        asking_say(&turn.own, ranges_named() ? TURN_DONE : TURN_ASIDE);
    bool due = turn.by_cases ? !turn.own.mine : may_leave && turn.quiet % SILENT_TICKS == 0;
    bool free = !turn.own.mine;
    if (turn.in_job) {
        rest_in_job();
        free = job_tick(ranges_named() ? TURN_DONE : TURN_ASIDE);
        due = !turn.passes && (free || turn.quiet % SILENT_TICKS == 0);
    }
    bool unsure = due && turn.busy && !turn.calls && !turn.captures;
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
    if (turn.in_job)
        job_leave();
    sharing_end();
    if (turn.own.began && asking_folder)
        asking_say(&turn.own, TURN_DONE);
    pthread_mutex_unlock(&turn.lock);
}
