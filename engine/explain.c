#include "engine/explain.h"

#include "engine/rehearse.h"
#include "gate/causes/gains.h"
#include "gate/causes/rules.h"
#include "gate/causes/traits.h"
#include "runner/artifacts/content.h"
#include "runner/explain/counters.h"
#include "runner/explain/device_code.h"
#include "runner/explain/profile.h"
#include "runner/explain/tool.h"
#include "runner/process/cancel.h"
#include "util/list.h"
#include "util/log.h"

/* The most kernels of one benchmark row whose counters are read. */
#define MOST_PROFILED 5

/* Counters may use this much of `profile_timeout`, which leaves the rest for the code. */
#define COUNTERS_SHARE 0.85

/* Seconds that are kept back from a run under ncu, to read its report. */
#define READING_TIME 1.0

typedef struct {
    Pipeline *pipeline;
    GPtrArray *suspects;
    gint64 start;
} Inquiry;

static gint64 deadline_after(const Inquiry *inquiry, double share)
{
    return inquiry->start +
           (gint64)(share * inquiry->pipeline->config->profile_timeout * G_USEC_PER_SEC);
}

static const MatrixRow *row_of(const Pipeline *pipeline, const BenchmarkRun *run)
{
    FOR_EACH (const MatrixRow, row, pipeline->rows) {
        if (g_str_equal(row->name, run->name))
            return row;
    }
    return NULL;
}

static bool wants(const Pipeline *pipeline, const BenchmarkRun *run, Explainer explainer)
{
    const MatrixRow *row = row_of(pipeline, run);
    return row && row->benchmark->profile & 1U << explainer;
}

static void note_failure(const Inquiry *inquiry, const char *what, const GError *failure)
{
    comparison_report(inquiry->pipeline->comparison, SEVERITY_NOTE, NULL, "no %s: %.*s", what,
                      (int)strcspn(failure->message, "\n"), failure->message);
}

static bool count_on_side(const Inquiry *inquiry, const char *ncu, GPtrArray *suspects, Side side,
                          GError **error)
{
    Pipeline *pipeline = inquiry->pipeline;
    SideDir *dir = pipeline->dirs[side];
    const MatrixRow *row = row_of(pipeline, ((Suspect *)suspects->pdata[0])->run);
    g_autofree char *folder = workspace_scratch(pipeline->workspace, "counters", error);
    if (!folder)
        return false;
    g_auto(GStrv) wrapper = counters_wrapper(ncu, suspects, side, folder);
    if (!wrapper) /* this side has none of the kernels */
        return true;

    gint64 deadline = deadline_after(inquiry, COUNTERS_SHARE);
    double allowed = seconds_until(deadline) / (side == SIDE_BASE ? 2 : 1) - READING_TIME;
    g_autoptr(GTimer) timer = g_timer_new();
    g_autoptr(GError) failure = NULL;
    if (allowed > 0) {
        log_line("reading the counters of %s on %s", row->name, dir->name);
        rehearse_under(row, dir, wrapper, allowed, &failure);
    }
    if (g_timer_elapsed(timer, NULL) >= allowed) {
        g_clear_error(&failure);
        fail(&failure, "`profile_timeout` ran out before %s had launched its kernels", row->name);
    }
    return cancel_check(error) && side_dir_enter(dir, error) &&
           counters_collect(dir, ncu, folder, failure, seconds_until(deadline_after(inquiry, 1)),
                            suspects, side, error);
}

static void keep_counters(const Suspect *suspect)
{
    traits_rank(suspect->counters);
    if (!traits_find(suspect->counters, DURATION))
        return;
    KernelChange *change = record_append(suspect->run->counters, &kernel_change_type);
    change->name = g_strdup(suspect->rows[suspect->rows[SIDE_HEAD] ? SIDE_HEAD : SIDE_BASE]->id);
    FOR_EACH (const Trait, trait, suspect->counters)
        g_ptr_array_add(change->traits, record_copy(trait));
}

static bool count_row(const Inquiry *inquiry, const BenchmarkRun *run, GError **error)
{
    g_autofree char *ncu = tool_find(inquiry->pipeline->dirs[SIDE_HEAD], "ncu");
    if (!ncu)
        return fail(error, "`ncu` is not installed; it is part of Nsight Compute, which the CUDA "
                           "Toolkit has, and so has conda-forge's nsight-compute");
    g_autoptr(GPtrArray) worst = g_ptr_array_new();
    FOR_EACH (Suspect, suspect, inquiry->suspects) {
        if (suspect->run == run && worst->len < MOST_PROFILED)
            g_ptr_array_add(worst, suspect);
    }
    if (!count_on_side(inquiry, ncu, worst, SIDE_BASE, error) ||
        !count_on_side(inquiry, ncu, worst, SIDE_HEAD, error))
        return false;
    FOR_EACH (const Suspect, suspect, worst)
        keep_counters(suspect);
    return true;
}

/* The row with the worst kernel goes first. The first failure ends it, since its cause, such as a
 * missing tool or the time limit, would stop the other rows too. */
static bool explain_counters(const Inquiry *inquiry, GError **error)
{
    g_autoptr(GHashTable) done = g_hash_table_new(NULL, NULL);
    FOR_EACH (const Suspect, suspect, inquiry->suspects) {
        BenchmarkRun *run = suspect->run;
        if (!wants(inquiry->pipeline, run, EXPLAINER_COUNTERS) || !g_hash_table_add(done, run))
            continue;
        if (row_of(inquiry->pipeline, run)->benchmark->service.start)
            comparison_report(inquiry->pipeline->comparison, SEVERITY_NOTE, run->name,
                              "no counters: a service is not profiled");
        else if (!count_row(inquiry, run, error))
            return false;
    }
    return true;
}

static bool explain_code(const Inquiry *inquiry, GError **error)
{
    Pipeline *pipeline = inquiry->pipeline;
    bool wanted = false, differs = false;
    FOR_EACH (const BenchmarkRun, run, pipeline->comparison->benchmarks)
        wanted = wanted || wants(pipeline, run, EXPLAINER_SASS);
    FOR_EACH (const Artifact, file, pipeline->comparison->artifacts.files)
        differs = differs || strv_has(file->differs, part_names[PART_DEVICE]);
    return !wanted || !(differs || inquiry->suspects->len) ||
           device_code_compare(pipeline->comparison, pipeline->dirs, inquiry->suspects,
                               deadline_after(inquiry, 1), error);
}

static bool sample_row(Pipeline *pipeline, BenchmarkRun *run, GError **error)
{
    g_autofree char *folder = workspace_scratch(pipeline->workspace, "profile", error);
    if (!folder)
        return false;
    g_autofree char *recording = g_build_filename(folder, "perf.data", NULL);
    g_auto(GStrv) wrapper = profile_wrapper(recording);
    const MatrixRow *row = row_of(pipeline, run);
    FOR_EACH_SIDE (side) {
        SideDir *dir = pipeline->dirs[side];
        log_line("profiling %s on %s", run->name, dir->name);
        if (!side_dir_enter(dir, error) || !profile_usable(dir, recording, error) ||
            !rehearse_under(row, dir, wrapper, row->benchmark->timeout, error) ||
            !profile_read(dir, recording, side, run, error))
            return false;
    }
    profile_rank(run);
    return true;
}

static bool has_moved(const Comparison *comparison, const BenchmarkRun *run)
{
    FOR_EACH (const Metric, metric, comparison->metrics) {
        if (metric_moved(metric) && run_has_metric(run, metric))
            return true;
    }
    return false;
}

static bool explain_cpu_time(const Inquiry *inquiry, GError **error)
{
    Pipeline *pipeline = inquiry->pipeline;
    FOR_EACH (BenchmarkRun, run, pipeline->comparison->benchmarks) {
        g_autoptr(GError) failure = NULL;
        bool due = run_regressed(pipeline->comparison, run) ||
                   (pipeline->request->explain && has_moved(pipeline->comparison, run));
        if (!due || !wants(pipeline, run, EXPLAINER_PERF))
            continue;
        if (!sample_row(pipeline, run, &failure)) {
            g_ptr_array_set_size(run->profile, 0);
            g_ptr_array_set_size(run->stacks, 0);
        } else if (!run->profile->len) {
            fail(&failure, "no symbol's share of the samples moved");
        }
        if (!cancel_check(error))
            return false;
        if (failure)
            note_failure(inquiry, "profile", failure);
    }
    return true;
}

/* What `profile:` chooses from. They run in this order. */
static const struct {
    const char *yields;
    bool (*run)(const Inquiry *inquiry, GError **error);
} explainers[] = {
    [EXPLAINER_COUNTERS] = {"counters", explain_counters},
    [EXPLAINER_SASS] = {"SASS", explain_code},
    [EXPLAINER_PERF] = {"profile", explain_cpu_time},
};

void explain_changes(Pipeline *pipeline)
{
    Comparison *comparison = pipeline->comparison;
    g_autoptr(GPtrArray) suspects = suspects_find(comparison, pipeline->request->explain);
    Inquiry inquiry = {pipeline, suspects, g_get_monotonic_time()};
    for (size_t i = 0; i < G_N_ELEMENTS(explainers) && cancel_check(NULL); i++) {
        g_autoptr(GError) failure = NULL;
        if (!explainers[i].run(&inquiry, &failure))
            note_failure(&inquiry, explainers[i].yields, failure);
    }
    FOR_EACH (const Suspect, suspect, suspects) {
        g_autofree char *cause = rules_explain(suspect);
        if (cause)
            suspect_blame(suspect, comparison, cause);
    }
    gains_mark_unverified(comparison, suspects);
}
