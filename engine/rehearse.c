#include "engine/rehearse.h"

#include "runner/measure/warm_up.h"
#include "runner/workspace/side_dir.h"
#include "util/list.h"

static bool rehearse_row(const MatrixRow *wanted, const Benchmark *benchmark, SideDir *dir,
                         const char *const *wrapper, const Config *preparing, GError **error)
{
    BenchmarkRow row = {.benchmark = benchmark,
                        .name = wanted->name,
                        .values = wanted->values,
                        .named_cases = wanted->cases,
                        .wrapper = wrapper,
                        .rehearsal = true,
                        .arms = &(Arm){.dir = dir, .command = benchmark->run},
                        .arm_count = 1};
    if (preparing && !row_prepare(&row, 0, preparing->prepare_timeout, error))
        return false;
    g_autoptr(ProbeSet) probes = probe_set_open(&row, error);
    g_autoptr(Execution) execution = probes ? probe_set_run(probes, 0, true, error) : NULL;
    return execution;
}

bool rehearse_as_head(const Pipeline *pipeline, SideDir *dir, GError **error)
{
    if (!side_dir_prepare(dir, pipeline->config, NULL, error))
        return false;
    FOR_EACH (const MatrixRow, row, pipeline->rows) {
        if (row->benchmark->only != SIDE_BASE &&
            !rehearse_row(row, row->benchmark, dir, NULL, pipeline->config, error))
            return false;
    }
    return true;
}

bool rehearse_under(const MatrixRow *row, SideDir *dir, char *const *wrapper, double timeout,
                    GError **error)
{
    Benchmark limited = *row->benchmark;
    limited.timeout = timeout;
    return rehearse_row(row, &limited, dir, (const char *const *)wrapper, NULL, error);
}
