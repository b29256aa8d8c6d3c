/* Watches a warm-up, to learn whether its copies could be stopped or could touch each other.
 *
 * A thread that waits for a CPU counts as running, so a busy machine does not look like a wait. A
 * GPU program always waits for its device, and a client for its server, so those are not watched.
 */
#include "runner/measure/probe.h"
#include "runner/process/family.h"

/* In microseconds. The pauses grow, so that a long run is looked at some thousand times. */
#define SHORTEST_PAUSE 500
#define PAUSE_GROWTH 300

/* For this many, a shell may be seen beside the program as that starts and ends. */
#define SHELL_TIME 3000

typedef struct {
    Execution *execution;
    GThread *thread;
    GAsyncQueue *stop;
} State;

static void *watch(void *data)
{
    const State *state = data;
    Conduct *conduct = &state->execution->conduct;
    const char *ours = workspace_root(state->execution->dir->workspace);
    Census *census = census_new();
    double seen = 0;
    for (double pause = SHORTEST_PAUSE; !g_async_queue_timeout_pop(state->stop, (guint64)pause);) {
        census_take(census);
        Sighting now = family_look(census, ANY_LAUNCHER, NULL);
        if (!now.running && !now.resting)
            continue;
        seen += pause;
        conduct->waiting += now.running == 1 ? 0 : pause;
        conduct->accompanied += now.running == 1 && !now.resting ? 0 : pause;
        conduct->shares = conduct->shares || family_shares(census, ANY_LAUNCHER, ours);
        pause = MAX(seen / PAUSE_GROWTH, SHORTEST_PAUSE);
    }
    conduct->seen = seen > 0;
    conduct->waiting /= MAX(seen, 1);
    conduct->accompanied = MAX(conduct->accompanied - SHELL_TIME, 0) / MAX(seen, 1);
    census_free(census);
    return NULL;
}

static bool start(void *data, Execution *execution, GError **error G_GNUC_UNUSED)
{
    State *state = data;
    if (execution->warm_up && !execution->row->benchmark->gpu && !execution->port) {
        *state = (State){execution, .stop = g_async_queue_new()};
        state->thread = g_thread_new("conduct", watch, state);
    }
    return true;
}

static void stop(void *data, Execution *execution G_GNUC_UNUSED)
{
    State *state = data;
    if (!state->thread)
        return;
    g_async_queue_push(state->stop, state);
    g_thread_join(g_steal_pointer(&state->thread));
    g_async_queue_unref(state->stop);
}

const Probe probe_conduct = {
    .span = SPAN_SERVER, .state_size = sizeof(State), .start = start, .stop = stop};
