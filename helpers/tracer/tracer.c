#include "helpers/tracer/activity.h"
#include "helpers/tracer/calls.h"
#include "helpers/tracer/cold.h"
#include "helpers/tracer/contexts.h"
#include "helpers/tracer/exits.h"
#include "helpers/tracer/libraries.h"
#include "helpers/tracer/output.h"
#include "helpers/tracer/turns.h"

#include <stdlib.h>

/* A process that has been idle on the GPU for this long loses nothing even to SIGKILL. */
#define COLLECTION_PERIOD 0.05

static bool tracing;

static void tick(void)
{
    static unsigned ticks;
    if (!turns_wanted() ||
        (turns_tick() && ++ticks % (unsigned)(COLLECTION_PERIOD / TURNS_TICK) == 0))
        activity_collect();
}

static void finish(void)
{
    contexts_synchronize();
    turns_finish();
    activity_finish();
}

/* As torchrun, Open MPI, and MPICH or srun give it. */
static void note_rank(void)
{
    static const char *const variables[] = {"RANK", "OMPI_COMM_WORLD_RANK", "PMI_RANK"};
    const char *rank = NULL;
    for (size_t i = 0; !rank && i < COUNT(variables); i++)
        rank = getenv(variables[i]);
    if (rank && *rank >= '0' && *rank <= '9')
        output_line(TRACE_RANK, NUMBERS(strtoull(rank, NULL, 10)), NULL);
}

/* Called by the driver as it starts. The program runs whether or not it can be traced. */
EXPORTED int InitializeInjection(void);
int InitializeInjection(void)
{
    if (tracing || !getenv(TRACER_FOLDER_VARIABLE))
        return 1;
    tracing = libraries_bind() && calls_start() && activity_start();
    if (tracing) {
        note_rank();
        exits_watch(tick, turns_wanted() ? TURNS_TICK : COLLECTION_PERIOD, finish);
    }
    return 1;
}

/* For noisegate.h, which calls these with the device idle. */

EXPORTED int noisegate_tracer_evict(CUstream stream);
int noisegate_tracer_evict(CUstream stream)
{
    return tracing && cold_evict(stream);
}

EXPORTED uint64_t noisegate_tracer_span(void);
uint64_t noisegate_tracer_span(void)
{
    return tracing ? activity_take_times().span : 0;
}
