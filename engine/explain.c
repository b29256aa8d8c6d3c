#include "engine/explain.h"

#include "engine/explain_cpu.h"
#include "engine/pushed_line.h"
#include "engine/rehearse.h"
#include "gate/causes/gains.h"
#include "gate/causes/rules.h"
#include "gate/causes/sass.h"
#include "gate/causes/traits.h"
#include "runner/artifacts/content.h"
#include "runner/explain/counters.h"
#include "runner/explain/device_code.h"
#include "runner/explain/origins.h"
#include "runner/explain/source_lines.h"
#include "runner/explain/tool.h"
#include "runner/process/cancel.h"
#include "runner/workspace/side_dir.h"
#include "util/list.h"
#include "util/log.h"
#include "util/own.h"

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

/* The run's row, if its `profile` has the explainer. */
static const MatrixRow *row_wanting(const Pipeline *pipeline, const BenchmarkRun *run,
                                    Explainer explainer)
{
    FOR_EACH (const MatrixRow, row, pipeline->rows) {
        if (g_str_equal(row->name, run->name) && row->benchmark->profile & 1U << explainer)
            return row;
    }
    return NULL;
}

/* The names, on either side, of the suspects' cases; NULL for a program without any. */
static GStrv cases_of(const GPtrArray *suspects)
{
    GStrv names = NULL;
    FOR_EACH (const Suspect, suspect, suspects) {
        const Metric *whole = suspect->whole;
        if (whole->case_name)
            strv_add_once(&names, whole->case_name);
        if (whole->former_case)
            strv_add_once(&names, whole->former_case);
    }
    return names;
}

/* The hook of a program with cases switches the profiler on for those that are open. */
static bool count_on_side(const Inquiry *inquiry, const MatrixRow *row, const char *ncu,
                          const GPtrArray *worst, Side side, GError **error)
{
    SideDir *dir = inquiry->pipeline->dirs[side];
    g_autoptr(GPtrArray) suspects = g_ptr_array_new();
    FOR_EACH (Suspect, suspect, worst) {
        if (suspect->rows[side])
            g_ptr_array_add(suspects, suspect);
    }
    if (!suspects->len)
        return true;
    g_autofree char *folder = workspace_scratch(dir->workspace, "counters", error);
    Profiling profiling = {dir, side, ncu, folder, suspects, deadline_after(inquiry, 1)};
    g_auto(GStrv) cases = cases_of(suspects);
    g_auto(GStrv) wrapper = folder ? counters_wrapper(&profiling, cases, error) : NULL;
    if (!wrapper)
        return false;

    gint64 deadline = deadline_after(inquiry, COUNTERS_SHARE);
    double allowed = seconds_until(deadline) / (side == SIDE_BASE ? 2 : 1) - READING_TIME;
    g_autoptr(GTimer) timer = g_timer_new();
    g_autoptr(GError) failure = NULL;
    if (allowed > 0) {
        log_line("reading the counters of %s on %s", row->name, dir->name);
        rehearse_under(row, dir,
                       &(Rehearsal){allowed, wrapper, NULL, cases, counters_poll, &profiling},
                       &failure);
    }
    if (g_timer_elapsed(timer, NULL) >= allowed) {
        g_clear_error(&failure);
        fail(&failure, "`profile_timeout` ran out before %s had launched its kernels", row->name);
    }
    return cancel_check(error) && side_dir_enter(dir, error) &&
           counters_collect(&profiling, failure, error);
}

static void keep_counters(const Suspect *suspect)
{
    traits_rank(suspect->counters);
    if (!traits_find(suspect->counters, DURATION))
        return;
    KernelChange *change = record_append(suspect->run->counters, &kernel_change_type);
    change->name = g_strdup(suspect_row(suspect)->id);
    FOR_EACH (const Trait, trait, suspect->counters)
        g_ptr_array_add(change->traits, record_copy(trait));
}

static bool count_row(const Inquiry *inquiry, const MatrixRow *row, const GPtrArray *suspects,
                      GError **error)
{
    Comparison *comparison = inquiry->pipeline->comparison;
    g_autoptr(GPtrArray) worst = g_ptr_array_new();
    FOR_EACH (Suspect, suspect, suspects) {
        if (!counters_can_read(suspect))
            comparison_report(comparison, SEVERITY_NOTE, row->name,
                              "no counters for a collective, which cannot be replayed by itself");
        else if (worst->len < MOST_PROFILED)
            g_ptr_array_add(worst, suspect);
    }
    g_autofree char *ncu = tool_find(inquiry->pipeline->dirs[SIDE_HEAD], "ncu");
    if (!ncu && worst->len)
        return fail(error, "`ncu` is not installed; it is part of Nsight Compute, which the CUDA "
                           "Toolkit has, and so has conda-forge's nsight-compute");
    if (!count_on_side(inquiry, row, ncu, worst, SIDE_BASE, error) ||
        !count_on_side(inquiry, row, ncu, worst, SIDE_HEAD, error))
        return false;
    FOR_EACH (const Suspect, suspect, worst)
        keep_counters(suspect);
    return true;
}

typedef bool RowExplainer(const Inquiry *inquiry, const MatrixRow *row, const GPtrArray *suspects,
                          GError **error);

static char *row_name_of(const void *suspect)
{
    return g_strdup(((const Suspect *)suspect)->run->name);
}

/* For those that start a row's program again, `runs` times. `profile_timeout` does not count the
 * time that the program itself takes.
 *
 * The row with the worst kernel goes first. The first failure ends it, since its cause, such as a
 * missing tool or the time limit, would stop the other rows too. */
static bool for_each_row(Inquiry *inquiry, RowExplainer *explain, guint runs, GError **error)
{
    const Suspect *worst = list_at(inquiry->suspects, 0);
    inquiry->start += worst ? (gint64)(runs * worst->run->one_run * G_USEC_PER_SEC) : 0;
    g_autoptr(GPtrArray) groups = list_group(inquiry->suspects, row_name_of);
    FOR_EACH (const GPtrArray, suspects, groups) {
        const Suspect *first = suspects->pdata[0];
        const MatrixRow *row = row_wanting(inquiry->pipeline, first->run, EXPLAINER_COUNTERS);
        if (row && !explain(inquiry, row, suspects, error))
            return false;
    }
    return true;
}

static bool explain_counters(Inquiry *inquiry, GError **error)
{
    return for_each_row(inquiry, count_row, SIDE_COUNT, error);
}

static bool explain_code(Inquiry *inquiry, GError **error)
{
    Pipeline *pipeline = inquiry->pipeline;
    bool wanted = false, differs = false;
    FOR_EACH (const BenchmarkRun, run, pipeline->comparison->benchmarks)
        wanted = wanted || row_wanting(pipeline, run, EXPLAINER_SASS);
    FOR_EACH (const Artifact, file, pipeline->comparison->artifacts.files)
        differs = differs || strv_has(file->differs, part_names[PART_DEVICE]);
    return !wanted || !(differs || inquiry->suspects->len) ||
           device_code_compare(pipeline->comparison, pipeline->dirs, inquiry->suspects,
                               deadline_after(inquiry, 1), error);
}

static bool has_moved(const Comparison *comparison, const BenchmarkRun *run)
{
    FOR_EACH (const Metric, metric, comparison->metrics) {
        if (metric_moved(metric) && run_has_metric(run, metric))
            return true;
    }
    return false;
}

/* A row with a slower kernel is not the CPU's fault. `profile_timeout` does not count this time. */
static bool explain_host(Inquiry *inquiry, GError **error)
{
    Pipeline *pipeline = inquiry->pipeline;
    gint64 start = g_get_monotonic_time();
    FOR_EACH (BenchmarkRun, run, pipeline->comparison->benchmarks) {
        bool due = run_regressed(pipeline->comparison, run) ||
                   (pipeline->request->explain && has_moved(pipeline->comparison, run));
        FOR_EACH (const Suspect, suspect, inquiry->suspects)
            due = due && suspect->run != run;
        const MatrixRow *row = row_wanting(pipeline, run, EXPLAINER_PERF);
        if (due && row && !row->benchmark->service.start &&
            !explain_cpu_time(pipeline, row, run, error))
            return false;
    }
    inquiry->start += g_get_monotonic_time() - start;
    return true;
}

/* False if the suspect needs a line, and its listing has none. */
static bool locate(const Pipeline *pipeline, Suspect *suspect)
{
    char *const *listings = suspect->listings;
    if (suspect->slow != SIDE_HEAD || !listings[SIDE_HEAD])
        return true;
    g_autoptr(GArray) costs = sass_costs(listings[SIDE_BASE], listings[SIDE_HEAD], suspect->marks);
    suspect->line = source_line_choose(pipeline->dirs, pipeline->changed, costs);
    return costs->len;
}

/* The build compiles what depends on the changed files. A compiler's cache might ignore the flag.
 * False without an error where there is no build to run. */
static bool build_with_lines(const Inquiry *inquiry, GError **error)
{
    const Pipeline *pipeline = inquiry->pipeline;
    SideDir *head = pipeline->dirs[SIDE_HEAD];
    const char *command = pipeline->recipes[SIDE_HEAD]->build;
    double allowed = seconds_until(deadline_after(inquiry, 1)) - READING_TIME;
    if (!command || pipeline->pack || allowed <= 0 || !side_dir_enter(head, error))
        return false;
    FOR_EACH_TEXT (name, pipeline->changed) {
        g_autofree char *path = side_dir_locate(head, name);
        own_set_times(path, TIME_UNCHANGED, (struct timespec){.tv_nsec = UTIME_NOW}, NULL);
    }
    g_auto(GStrv) env = side_dir_environment(head);
    g_autofree char *flags =
        g_strjoin(" ", "-lineinfo", g_environ_getenv(env, "NVCC_APPEND_FLAGS"), NULL);
    g_autoptr(Facts) variables = facts_new();
    facts_set(variables, "NVCC_APPEND_FLAGS", flags);
    facts_set(variables, "CCACHE_DISABLE", "1");
    g_auto(Outcome) outcome = {0};
    Chore chore = {"building head with line information", command, allowed, variables, &outcome};
    return side_dir_run(head, chore, NULL) ||
           fail(error, "building head again with line information %s",
                outcome.timed_out ? "takes longer than `profile_timeout`" : "failed");
}

/* The rules go first, since a cause says which instructions to look for. */
static bool explain_lines(Inquiry *inquiry, GError **error)
{
    Pipeline *pipeline = inquiry->pipeline;
    g_autoptr(GPtrArray) lacking = g_ptr_array_new();
    bool located = true;
    FOR_EACH (Suspect, suspect, inquiry->suspects) {
        suspect->cause = rules_explain(suspect);
        bool found = locate(pipeline, suspect);
        located = located && (found || !suspect->jit);
        if (!found && !suspect->jit)
            g_ptr_array_add(lacking, suspect);
    }
    g_autoptr(GError) failure = NULL;
    if (lacking->len && build_with_lines(inquiry, &failure))
        device_code_list_again(pipeline->comparison, pipeline->dirs[SIDE_HEAD], lacking,
                               deadline_after(inquiry, 1), &failure);
    FOR_EACH (Suspect, suspect, lacking)
        located = locate(pipeline, suspect) && !failure && located;
    return located || fail(error, "%s; compile with `-lineinfo`",
                           failure ? failure->message : "the kernel has no line information");
}

/* Every harness whose calls are cases needs PyTorch. */
static bool uses_pytorch(const Comparison *comparison, const BenchmarkRun *run)
{
    FOR_EACH (const Metric, row, comparison->metrics) {
        const char *symbol = row->symbol[SIDE_HEAD];
        if (symbol && (row->case_name || g_str_has_prefix(symbol, "_ZN2at")) &&
            run_has_metric(run, row))
            return true;
    }
    return false;
}

/* It costs a start of the program, which is spared where the change is in the kernel itself. */
static bool trace_row(const Inquiry *inquiry, const MatrixRow *row, const GPtrArray *all,
                      GError **error)
{
    Pipeline *pipeline = inquiry->pipeline;
    SideDir *head = pipeline->dirs[SIDE_HEAD];
    g_autoptr(GPtrArray) suspects = g_ptr_array_new();
    FOR_EACH (Suspect, suspect, all) {
        if (suspect->slow == SIDE_HEAD && !suspect->line.touched &&
            (suspect->leads || metric_fails(suspect_row(suspect))))
            g_ptr_array_add(suspects, suspect);
    }
    const Suspect *first = list_at(suspects, 0);
    if (!first || !uses_pytorch(pipeline->comparison, first->run))
        return true;
    double allowed = seconds_until(deadline_after(inquiry, 1));
    if (allowed <= READING_TIME)
        return fail(error, "`profile_timeout` ran out");
    g_autofree char *folder = workspace_scratch(pipeline->workspace, "origins", error);
    g_autoptr(Facts) env = folder ? origins_variables(head, folder, error) : NULL;
    if (!env)
        return false;
    g_auto(GStrv) cases = cases_of(suspects);
    g_autoptr(GError) failure = NULL;
    log_line("finding what launches the kernels of %s", row->name);
    rehearse_under(row, head, &(Rehearsal){allowed, NULL, env, cases}, &failure);
    if (!failure)
        return origins_read(folder, suspects, pipeline->dirs, pipeline->changed, error);
    /* The program may have got as far as the kernel that matters most. */
    origins_read(folder, suspects, pipeline->dirs, pipeline->changed, NULL);
    return first->launch.file || fail(error, "%s", failure->message);
}

static bool explain_origins(Inquiry *inquiry, GError **error)
{
    return for_each_row(inquiry, trace_row, 1, error);
}

/* They run in this order. Finding lines may build head again, after which nothing is measured. */
static const struct {
    const char *yields;
    bool (*run)(Inquiry *inquiry, GError **error);
} explainers[] = {
    {"counters", explain_counters}, {"SASS", explain_code},        {"profile", explain_host},
    {"source line", explain_lines}, {"operator", explain_origins},
};

void explain_changes(Pipeline *pipeline)
{
    Comparison *comparison = pipeline->comparison;
    cases_blame(comparison);
    g_autoptr(GPtrArray) suspects = suspects_find(comparison, pipeline->request->explain);
    Inquiry inquiry = {pipeline, suspects, g_get_monotonic_time()};
    for (size_t i = 0; i < G_N_ELEMENTS(explainers) && cancel_check(NULL); i++) {
        g_autoptr(GError) failure = NULL;
        if (!explainers[i].run(&inquiry, &failure))
            comparison_report(comparison, SEVERITY_NOTE, NULL, "no %s: %.*s", explainers[i].yields,
                              (int)strcspn(failure->message, "\n"), failure->message);
    }
    FOR_EACH (Suspect, suspect, suspects) {
        if (!suspect->cause) /* after a signal, what is known still counts */
            suspect->cause = rules_explain(suspect);
        suspect->line = line_as_pushed(pipeline, suspect->line);
        suspect->launch = line_as_pushed(pipeline, suspect->launch);
        suspect_blame(suspect);
    }
    gains_mark_unverified(comparison, suspects);
}
