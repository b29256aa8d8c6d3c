#include "engine/rehearse.h"

#include "config/rows.h"
#include "runner/measure/warm_up.h"
#include "runner/workspace/side_dir.h"
#include "util/list.h"

static bool rehearse_row(const BenchmarkRow *row, const Config *config, bool prepare,
                         GError **error)
{
    if (prepare && !row_prepare(row, 0, config->prepare_timeout, error))
        return false;
    g_autoptr(ProbeSet) probes = probe_set_open(row, error);
    g_autoptr(Execution) execution = probes ? probe_set_run(probes, 0, true, error) : NULL;
    return execution;
}

bool rehearse(Pipeline *pipeline, SideDir *dir, const char *name, const char *const *wrapper,
              bool prepare, GError **error)
{
    const Config *config = pipeline->config;
    if (prepare && !side_dir_prepare(dir, config, NULL, error))
        return false;
    FOR_EACH (const MatrixRow, wanted, pipeline->rows) {
        BenchmarkRow row = {.benchmark = wanted->benchmark,
                            .name = wanted->name,
                            .values = wanted->values,
                            .named_cases = wanted->cases,
                            .wrapper = wrapper,
                            .rehearsal = true,
                            .arms = &(Arm){.dir = dir, .command = wanted->benchmark->run},
                            .arm_count = 1};
        if ((!name || g_str_equal(name, wanted->name)) &&
            !rehearse_row(&row, config, prepare, error))
            return false;
    }
    return true;
}
