#include "engine/explain_cpu.h"

#include "engine/pushed_line.h"
#include "engine/rehearse.h"
#include "gate/causes/suspects.h"
#include "runner/explain/profile.h"
#include "runner/explain/source_lines.h"
#include "util/list.h"
#include "util/log.h"
#include "util/text.h"

#include <math.h>

/* Seconds of CPU time, in which perf takes 200 samples. */
#define SHORTEST 0.05

#define LONGEST_FUNCTION 80

static bool is_too_short(const Comparison *comparison, const BenchmarkRun *run)
{
    g_autofree char *id = g_strconcat(run->name, ":cpu", NULL);
    const Metric *cpu = metrics_find(comparison->metrics, id);
    return cpu && !(fmax(cpu->value[SIDE_BASE], cpu->value[SIDE_HEAD]) >= SHORTEST);
}

/* Samples say nothing of sizes and memory. */
static Metric *worst_time(const Comparison *comparison, const BenchmarkRun *run)
{
    Metric *worst = NULL;
    FOR_EACH (Metric, metric, comparison->metrics) {
        if (metric->gated && metric_is_worse(metric) && run_has_metric(run, metric) &&
            !g_str_equal(metric->unit, UNIT_BYTES) && !metric->cause &&
            (!worst || metric_worsening(metric) > metric_worsening(worst)))
            worst = metric;
    }
    return worst;
}

/* Head's side dir is entered. */
static void blame(Pipeline *pipeline, BenchmarkRun *run, const ProfileShift *culprit,
                  const char *folder)
{
    Metric *metric = worst_time(pipeline->comparison, run);
    if (!metric || !culprit)
        return;
    g_autoptr(GArray) costs = profile_costs(pipeline->dirs[SIDE_HEAD], folder, culprit->symbol,
                                            pipeline->config->profile_timeout);
    SourceLine line =
        line_as_pushed(pipeline, source_line_choose(pipeline->dirs, pipeline->changed, costs));
    g_autofree char *name = text_shorten(culprit->symbol, LONGEST_FUNCTION);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "Probably in %s: %.0f%% → %.0f%% of the CPU time.", name,
                    100 * culprit->share[SIDE_BASE], 100 * culprit->share[SIDE_HEAD]);
    if (line.file)
        g_string_append_printf(text, " " LIKELIEST_LINE, line.file, line.number);
    metric->cause = g_string_free(text, FALSE);
    g_autofree char *note = g_strjoin(": ", metric_shown(metric), metric->cause, NULL);
    run_add_place(run, line.file, line.number, note);
}

bool explain_cpu_time(Pipeline *pipeline, const MatrixRow *row, BenchmarkRun *run, GError **error)
{
    if (is_too_short(pipeline->comparison, run) ||
        !(worst_time(pipeline->comparison, run) || pipeline->request->explain))
        return true;
    g_autofree char *folder = workspace_scratch(pipeline->workspace, "profile", error);
    if (!folder || !side_dir_enter(pipeline->dirs[SIDE_BASE], error) ||
        !profile_usable(pipeline->dirs[SIDE_BASE], folder, error))
        return false;
    g_auto(GStrv) wrapper = profile_wrapper(folder);
    double seconds[SIDE_COUNT];
    FOR_EACH_SIDE (side) {
        SideDir *dir = pipeline->dirs[side];
        log_line("profiling %s on %s", run->name, dir->name);
        if (!rehearse_under(row, dir, &(Rehearsal){row->benchmark->timeout, wrapper}, error) ||
            !(seconds[side] = profile_read(dir, folder, side, run, error))) {
            g_ptr_array_set_size(run->profile, 0);
            g_ptr_array_set_size(run->stacks, 0);
            return false;
        }
    }
    blame(pipeline, run, profile_culprit(run, seconds), folder);
    profile_rank(run);
    return true;
}
