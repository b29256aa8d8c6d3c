#include "helpers/tracer/job.h"

#include "helpers/tracer/asking.h"
#include "helpers/tracer/output.h"
#include "helpers/tracer/sharing.h"

#include <fcntl.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define JOB_FILE "job"

/* In nanoseconds. A longer step between two polls was spent stopped, and does not count. */
#define POLL 50000
#define LONGEST_STEP 10000000
#define IDLE 20000000
#define PATIENCE 1000000000ULL
#define FIRST_PATIENCE (5 * PATIENCE)

/* In a file that every rank maps, and that starts as zeros. */
typedef struct {
    atomic_bool guard; /* for the rest; never held while waiting */
    int members, engaged;
    uint64_t rested; /* when a rank last did */

    bool acquiring; /* a rank is waiting for a right, and only it may touch `turn` */
    bool locked;    /* a rank has the lock for the job */
    Turn turn;

    uint64_t furthest, closing; /* passes: the highest that has begun; where the turn ends, or 0 */
    bool out_of_step;           /* its ranks did not meet there, so no pass ends a turn again */
    bool failed;                /* nor did they for its first turn, so it goes on without any */
} Job;

static Job *job;

static struct {
    bool engaged, locked;
    uint64_t passes;
} own;

static void guard(void)
{
    while (atomic_exchange(&job->guard, true))
        sched_yield();
}

static void unguard(void)
{
    job->guard = false;
}

static void fail(const char *why)
{
    output_fault("the ranks of a job could not take a turn, since %s: say `at_once: 1`", why);
    job->failed = true;
}

static void join(void)
{
    static Job alone;
    int file = asking_open(JOB_FILE, O_RDWR | O_CREAT);
    void *shared = posix_fallocate(file, 0, sizeof *job) == 0
                       ? mmap(NULL, sizeof *job, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                       : MAP_FAILED;
    close(file);
    job = shared == MAP_FAILED ? &alone : shared;
    if (job == &alone)
        fail("they could not share a file");
    guard();
    job->members++;
    unguard();
}

/* From here to job_may_go_on, the guard is held. */

static void set_engaged(bool engaged)
{
    job->engaged += engaged - own.engaged;
    if (own.engaged && !engaged)
        job->rested = output_time();
    own.engaged = engaged;
}

static bool needs_turn(JobNeed need)
{
    return need != JOB_UNMEASURED || job->turn.began;
}

static bool try_to_engage(JobNeed need)
{
    bool closed = need == JOB_PASS && job->closing && own.passes >= job->closing;
    bool may = job->failed ||
               (!job->acquiring && (needs_turn(need) ? job->turn.mine && !closed : job->locked));
    if (may)
        set_engaged(true);
    return may;
}

static void unlock(void)
{
    if (own.locked) {
        sharing_end();
        own.locked = job->locked = false;
    }
}

/* Lets go of the guard meanwhile. */
static void acquire(bool turn)
{
    job->acquiring = true;
    unguard();
    uint64_t asked = output_time();
    if (turn) {
        asking_wait_for_turn(&job->turn);
        asking_begin(&job->turn, asked);
    } else {
        sharing_begin(true);
    }
    guard();
    own.locked = job->locked = !turn;
    job->acquiring = false;
    job->closing = 0;
}

static void give_up(uint64_t since)
{
    if (!job->turn.mine)
        fail("some are always at work where the range begins");
    job->out_of_step = true;
    job->closing = 0;
    output_line(TRACE_HELD, NUMBERS(since, output_time()), NULL);
}

bool job_may_go_on(JobNeed need)
{
    if (!job)
        join();
    guard();
    if (need == JOB_PASS && ++own.passes > job->furthest) {
        job->furthest = own.passes;
        if (!job->acquiring && job->turn.mine && !job->closing && !job->out_of_step &&
            asking_has_had_enough(&job->turn))
            job->closing = own.passes;
    }
    bool may = try_to_engage(need);
    unguard();
    return may;
}

void job_wait(JobNeed need)
{
    uint64_t since = output_time(), last = since, waited = 0;
    guard();
    set_engaged(false);
    while (!try_to_engage(need)) {
        if (!job->engaged)
            unlock();
        bool turn = !job->acquiring && needs_turn(need);
        if (!job->acquiring && !job->locked && !(turn && job->engaged)) {
            acquire(turn);
        } else if (turn && waited > (job->turn.mine ? PATIENCE : FIRST_PATIENCE)) {
            give_up(since);
        } else {
            unguard();
            nanosleep(&(struct timespec){.tv_nsec = POLL}, NULL);
            uint64_t now = output_time();
            waited += turn && now - last < LONGEST_STEP ? now - last : 0;
            last = now;
            guard();
        }
    }
    unguard();
}

void job_rest(void)
{
    if (!own.engaged)
        return;
    guard();
    set_engaged(false);
    unguard();
}

bool job_tick(char word)
{
    if (!job)
        return true;
    guard();
    if (!job->engaged || job->failed)
        unlock();
    bool idle = !job->acquiring && !job->engaged && output_time() - job->rested >= IDLE;
    if (idle && job->turn.mine && !job->turn.grant.whole)
        asking_say(&job->turn, word);
    bool free = !job->acquiring && !job->turn.mine;
    unguard();
    return free;
}

void job_leave(void)
{
    if (!job)
        return;
    guard();
    set_engaged(false);
    unlock();
    if (!--job->members && !job->acquiring && job->turn.began)
        asking_say(&job->turn, TURN_DONE);
    unguard();
}
