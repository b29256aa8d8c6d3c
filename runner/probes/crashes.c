/* A script that goes on after its program has crashed looks fast. A warm-up shows such crashes at
 * any depth. Some benchmarks cause them on purpose, so only those that base lacks count. */
#include "runner/measure/probe.h"
#include "runner/process/exec_log.h"
#include "util/list.h"

typedef struct {
    char *parent[SIDE_COUNT]; /* of a process that crashed in that side's warm-up, or NULL */
} State;

/* Rivals and variants have no base to go by. */
static bool wanted(const BenchmarkRow *row)
{
    return row->arms[0].dir->authors;
}

static bool check_head(const State *state, const BenchmarkRow *row, GError **error)
{
    if (!state->parent[SIDE_HEAD] || state->parent[SIDE_BASE] || row->arms[SIDE_BASE].absent)
        return true;
    return fail(error, "a program that %s started crashed in the warm-up, and none did on base",
                state->parent[SIDE_HEAD]);
}

static bool read_crashes(void *data, Execution *execution, GError **error)
{
    State *state = data;
    if (!execution->warm_up)
        return execution->arm == SIDE_BASE || check_head(state, execution->row, error);
    FOR_EACH (const Use, use, execution->uses) {
        if (use->kind == USE_CRASH && !state->parent[execution->arm])
            state->parent[execution->arm] = g_path_get_basename(use->path);
    }
    return true;
}

static void close_row(void *data, const BenchmarkRow *row G_GNUC_UNUSED)
{
    State *state = data;
    FOR_EACH_SIDE (side)
        g_free(state->parent[side]);
}

const Probe probe_crashes = {.wanted = wanted,
                             .span = SPAN_SERVER,
                             .state_size = sizeof(State),
                             .read = read_crashes,
                             .close = close_row};
