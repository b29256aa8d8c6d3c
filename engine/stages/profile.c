/* A profile explains a verdict and never changes one: whatever goes wrong here is only a note. */
#include "engine/stages.h"

#include "engine/rehearse.h"
#include "runner/measure/profile.h"
#include "runner/process/cancel.h"
#include "util/list.h"
#include "util/log.h"

static bool wants_profile(const Pipeline *pipeline, const BenchmarkRun *run)
{
    FOR_EACH (const Metric, metric, pipeline->comparison->metrics) {
        const Benchmark *benchmark = config_benchmark(pipeline->config, metric->benchmark);
        if (metric->gated && metric->verdict == VERDICT_REGRESSION && benchmark &&
            benchmark->profile && g_str_has_prefix(metric->id, run->name) &&
            strchr("/:", metric->id[strlen(run->name)]))
            return true;
    }
    return false;
}

static bool profile_both(Pipeline *pipeline, BenchmarkRun *run, GError **error)
{
    g_autofree char *folder = workspace_scratch(pipeline->workspace, "profile", error);
    if (!folder)
        return false;
    g_autofree char *recording = g_build_filename(folder, "perf.data", NULL);
    g_auto(GStrv) wrapper = profile_wrapper(recording);
    FOR_EACH_SIDE (side) {
        SideDir *dir = pipeline->dirs[side];
        log_line("profiling %s on %s", run->name, dir->name);
        if (!side_dir_enter(dir, error) || !profile_usable(dir, recording, error) ||
            !rehearse(pipeline, dir, run->name, (const char *const *)wrapper, false, error) ||
            !profile_read(dir, recording, side, run->profile, error))
            return false;
    }
    profile_rank(run->profile);
    return run->profile->len || fail(error, "no symbol's share of the samples moved");
}

bool stage_profile(Pipeline *pipeline, GError **error)
{
    FOR_EACH (BenchmarkRun, run, pipeline->comparison->benchmarks) {
        g_autoptr(GError) failure = NULL;
        if (!wants_profile(pipeline, run) || profile_both(pipeline, run, &failure))
            continue;
        g_ptr_array_set_size(run->profile, 0);
        if (!cancel_check(error))
            return false;
        comparison_report(pipeline->comparison, SEVERITY_NOTE, NULL, "no profile: %.*s",
                          (int)strcspn(failure->message, "\n"), failure->message);
    }
    return true;
}
