#include "helpers/tracer/asking.h"

#include "helpers/tracer/output.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <unistd.h>

/* In nanoseconds. Turns grow with the time had so far, so that a long program does not need many.
 */
#define SHORTEST_TURN 2000000
#define TURN_GROWTH 64

/* A process's threads all wake when it is resumed. This lets them go back to sleep. */
#define SETTLING_NANOSECONDS 300000

const char *asking_folder;

int asking_open(const char *name, int flags)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", asking_folder, name);
    return open(path, flags | O_CLOEXEC, 0600);
}

bool asking_say(Turn *turn, char word)
{
    if (turn->mine)
        turn->had += output_time() - turn->began;
    turn->mine = false;
    int pipe = asking_open(TURN_ASK_PIPE, O_WRONLY);
    bool said = write(pipe, &word, 1) == 1;
    close(pipe);
    return said;
}

bool asking_await(TurnGrant *grant)
{
    int pipe = asking_open(TURN_GO_PIPE, O_RDONLY);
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
void asking_wait_for_turn(Turn *turn)
{
    cpu_set_t allowed = {0};
    sched_getaffinity(0, sizeof allowed, &allowed);
    confine_to(turn->grant.cpu, &allowed);
    if (!asking_say(turn, TURN_ASK) || !asking_await(&turn->grant))
        output_fault("a process could not wait for its turn: say `at_once: 1`");
    confine_to(turn->grant.cpu, &allowed);
    for (uint64_t start = output_time(); output_time() - start < SETTLING_NANOSECONDS;)
        sched_yield();
    sched_setaffinity(0, sizeof allowed, &allowed);
}

bool asking_has_had_enough(const Turn *turn)
{
    uint64_t lasted = output_time() - turn->began;
    return !turn->grant.whole && lasted >= SHORTEST_TURN && lasted >= turn->had / TURN_GROWTH;
}

void asking_begin(Turn *turn, uint64_t asked)
{
    turn->mine = true;
    turn->began = output_time();
    output_line(TRACE_HELD, NUMBERS(asked, turn->began), NULL);
}
