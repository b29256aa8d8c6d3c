#include "runner/measure/warm_up.h"

#include "runner/measure/tuner_cache.h"
#include "runner/process/environment.h"
#include "runner/workspace/side_dir.h"

bool row_prepare(const BenchmarkRow *row, guint arm, double timeout, GError **error)
{
    if (!row->benchmark->prepare)
        return true;
    SideDir *dir = row->arms[arm].dir;
    g_autofree char *activity = g_strdup_printf("preparing %s on %s", row->name, dir->name);
    g_autoptr(Facts) variables = row_variables(row, arm);
    g_auto(GStrv) env = side_dir_environment(dir);
    environment_set(&env, variables);
    return side_dir_run_with(dir, env, activity, row->benchmark->prepare, timeout, NULL, error);
}

static void note_needs(WarmUp *most, const Execution *execution)
{
    most->seconds = MAX(most->seconds, execution->outcome.wall);
    most->cpu = MAX(most->cpu, execution->outcome.cpu);
    most->memory = MAX(most->memory, execution->outcome.memory);
    most->load.processes = MAX(most->load.processes, execution->load.processes);
    most->load.memory = MAX(most->load.memory, execution->load.memory);
    most->load.seconds = MAX(most->load.seconds, execution->load.seconds);
    if (!most->load.occupied || execution->load.occupied < most->load.occupied)
        most->load.occupied = execution->load.occupied;
    most->asks = most->asks || execution->asks;
}

/* Rivals do not share their tuning, which may be all that they differ in. */
bool warm_up_arm(ProbeSet *probes, const BenchmarkRow *row, guint arm, double prepare_timeout,
                 WarmUp *most, double *first_run, GError **error)
{
    if (arm > 0 && !row->rivals && !tuner_cache_share(row->arms[0].dir, row->arms[arm].dir, error))
        return false;
    if (!row_prepare(row, arm, prepare_timeout, error))
        return false;
    for (int run = 1; run <= row->benchmark->warmup; run++) {
        g_autoptr(Execution) execution = probe_set_run(probes, arm, true, error);
        if (!execution)
            return false;
        if (run == 1)
            *first_run = execution->outcome.wall;
        if (run == row->benchmark->warmup)
            note_needs(most, execution);
    }
    return true;
}
