#include "runner/measure/lodgers.h"

#include "runner/machine/describe.h"
#include "runner/process/cancel.h"

#include <math.h>

/* Each is given this much of the host's memory, and a CPU. */
#define LODGER_BYTES 4e9

#define NEVER G_MAXUINT

typedef struct {
    Lodger *lodgers;
    Run *runs;      /* by lodger, like the next */
    guint *awaited; /* it may start once so many have got through */
    guint count, places, arm;
    guint starts, through;
} House;

guint lodgers_places(const BenchmarkRow *row)
{
    double cpus = (double)row->arms[1].comparison->hardware.usable_cpus;
    return (guint)fmax(fmin(cpus, memory_available() / LODGER_BYTES), 2);
}

/* The earlier execution stops only after the new one has started. So the probes watch the GPU all
 * along, from before the first process until after the last, and take no lodger for a stranger. */
static void prepare(House *house, guint index)
{
    Lodger *lodger = &house->lodgers[index];
    Run *run = &house->runs[index];
    g_autoptr(Execution) earlier = lodger->execution;
    g_clear_error(&run->failure);
    Execution *execution = lodger->execution =
        execution_new(probe_set_row(lodger->probes), house->arm, true, index, &run->failure);
    if (execution)
        execution->alive = house->count;
    if (execution && probe_set_start(lodger->probes, execution, &run->failure))
        *run = (Run){execution_process(execution), &execution->outcome};
    else
        house->awaited[index] = NEVER;
    if (earlier)
        probe_set_stop(lodger->probes, earlier);
}

/* One that has failed is not tried again in an empty house, but left to the caller. */
static bool has_room(const House *house, guint index)
{
    double taken = house->lodgers[index].memory;
    guint present = 0;
    for (guint i = 0; i < house->count; i++) {
        present += house->runs[i].job != NULL;
        taken += house->runs[i].job ? house->lodgers[i].memory : 0;
    }
    return present ? present < house->places && taken <= USABLE_GPU_MEMORY
                   : !house->runs[index].failure;
}

static void admit(House *house)
{
    for (guint i = 0; i < house->count && cancel_check(NULL); i++) {
        Run *run = &house->runs[i];
        if (run->job || house->through < house->awaited[i] || !has_room(house, i))
            continue;
        house->awaited[i] = house->through + 1;
        if (run->failure)
            prepare(house, i);
        run_start(run);
        house->starts++;
    }
}

void lodgers_warm_up(Lodger *lodgers, guint count, guint arm)
{
    g_autofree Run *runs = g_new0(Run, count);
    g_autofree guint *awaited = g_new0(guint, count);
    House house = {lodgers, runs, awaited, count, lodgers_places(probe_set_row(lodgers->probes)),
                   arm};
    for (guint i = 0; i < count; i++)
        prepare(&house, i);
    admit(&house);
    for (const Run *ended; (ended = runs_await(runs, count)); admit(&house)) {
        house.through += !ended->failure;
        awaited[ended - runs] = ended->failure ? awaited[ended - runs] : NEVER;
    }

    for (Lodger *lodger = lodgers; lodger < lodgers + count; lodger++) {
        if (lodger->execution) {
            lodger->execution->alive = MAX(house.starts, count);
            probe_set_stop(lodger->probes, lodger->execution);
        }
    }
    for (guint i = 0; i < count; i++) {
        if (runs[i].failure || !cancel_check(NULL) ||
            !probe_set_read(lodgers[i].probes, lodgers[i].execution, NULL))
            g_clear_pointer(&lodgers[i].execution, execution_free);
        g_clear_error(&runs[i].failure);
    }
}
