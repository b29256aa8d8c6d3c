#include "runner/measure/warm_up.h"

#include "runner/measure/tuner_cache.h"
#include "runner/process/cancel.h"
#include "runner/process/exec_log.h"
#include "runner/workspace/keeper.h"
#include "util/file.h"
#include "util/list.h"

#include <math.h>

#define SURVEY_RUNS 2

WarmUp warm_up_of(const BenchmarkRow *row, double prepare_timeout)
{
    WarmUp warm_up = {row, .prepare_timeout = prepare_timeout,
                      .last = g_new0(Execution *, row->arm_count), g_new0(double, row->arm_count),
                      row->benchmark->warmup};
    warm_up.probes = probe_set_open(row, &warm_up.failure);
    return warm_up;
}

void warm_up_clear(WarmUp *warm_up)
{
    for (guint arm = 0; arm < warm_up->row->arm_count; arm++)
        g_clear_pointer(&warm_up->last[arm], execution_free);
    g_clear_pointer(&warm_up->probes, probe_set_close);
    g_clear_error(&warm_up->failure);
    g_free(warm_up->last);
    g_free(warm_up->first_runs);
}

bool row_prepare(const BenchmarkRow *row, guint arm, double timeout, GError **error)
{
    if (!row->benchmark->prepare)
        return true;
    SideDir *dir = row->arms[arm].dir;
    g_autofree char *activity = g_strdup_printf("preparing %s on %s", row->name, dir->name);
    g_autoptr(Facts) variables = row_variables(row, arm, 0);
    Chore chore = {activity, row->benchmark->prepare, timeout, variables};
    return keeper_prepare(dir, chore, error);
}

static void note_conduct(Conduct *most, const Execution *execution)
{
    const Conduct *conduct = &execution->conduct;
    most->seen = conduct->seen && (most->seen || execution->arm == 0);
    most->waiting = MAX(most->waiting, conduct->waiting);
    most->accompanied = MAX(most->accompanied, conduct->accompanied);
    most->unseen = most->unseen || conduct->unseen;
    most->shares = most->shares || conduct->shares;
}

/* Takes over the execution. */
static void keep(WarmUp *most, Execution *execution)
{
    most->seconds = MAX(most->seconds, execution->outcome.wall);
    most->start_seconds = MAX(most->start_seconds, execution->start_seconds);
    most->times_start = most->times_start || execution->times_start;
    most->cpu = MAX(most->cpu, execution->outcome.cpu);
    most->memory = MAX(most->memory, execution->outcome.memory);
    most->load.processes = MAX(most->load.processes, execution->load.processes);
    most->load.memory = MAX(most->load.memory, execution->load.memory);
    most->load.seconds = MAX(most->load.seconds, execution->load.seconds);
    if (!most->load.occupied || execution->load.occupied < most->load.occupied)
        most->load.occupied = execution->load.occupied;
    most->asks = most->asks || execution->asks;
    most->has_cases = most->has_cases || execution->has_cases;
    note_conduct(&most->conduct, execution);
    FOR_EACH_TEXT (note, execution->notes)
        row_report(most->row, execution->arm, SEVERITY_WARNING, "on %s, %s", execution->dir->name,
                   note);
    g_clear_pointer(&most->last[execution->arm], execution_free);
    most->last[execution->arm] = execution;
}

/* Rivals do not share their tuning, which may be all that they differ in. */
static bool share_tuning(const BenchmarkRow *row, guint arm, GError **error)
{
    return arm == 0 || row->rivals ||
           tuner_cache_share(row->arms[0].dir, row->arms[arm].dir, error);
}

bool warm_up_arm(WarmUp *warm_up, guint arm, GError **error)
{
    const BenchmarkRow *row = warm_up->row;
    if (!share_tuning(row, arm, error) || !row_prepare(row, arm, warm_up->prepare_timeout, error))
        return false;
    for (int run = 1; run <= row->benchmark->warmup; run++) {
        g_autoptr(Execution) execution = probe_set_run(warm_up->probes, arm, true, error);
        if (!execution)
            return false;
        if (!warm_up->first_runs[arm])
            warm_up->first_runs[arm] = execution->outcome.wall;
        if (run == row->benchmark->warmup)
            keep(warm_up, g_steal_pointer(&execution));
    }
    return true;
}

/* A side whose config lacks the benchmark may well be unable to run it. */
static void excuse_if_doubtful(WarmUp *warm_up, guint index)
{
    Arm *arm = &warm_up->row->arms[index];
    if (!arm->doubtful || !error_is(warm_up->failure, ERROR_FAILED))
        return;
    arm->absent = true;
    row_report(warm_up->row, index, SEVERITY_WARNING, "not in %s's config, and it does not run %s",
               arm->dir->name, warm_up->failure->message);
    g_clear_error(&warm_up->failure);
}

static bool may_run_beside_others(const BenchmarkRow *row)
{
    const Benchmark *benchmark = row->benchmark;
    return benchmark_has_cases(benchmark) && !row->rivals && benchmark->at_once < 0 &&
           benchmark->warmup == 1 && !benchmark->prepare && !benchmark->before &&
           !benchmark_times_itself(benchmark) && strv_empty(benchmark->output);
}

bool warm_ups_may_share(const BenchmarkRow *one, const BenchmarkRow *other)
{
    return servers_are_alike(one, other) ||
           (may_run_beside_others(one) && may_run_beside_others(other));
}

static bool is_due(const WarmUp *warm_up, guint arm)
{
    return !warm_up->failure && !warm_up->row->arms[arm].absent && !warm_up->last[arm];
}

static int longest_first(const void *left, const void *right)
{
    const WarmUp *a = *(WarmUp *const *)left, *b = *(WarmUp *const *)right;
    return (a->seconds < b->seconds) - (a->seconds > b->seconds);
}

/* Earlier arms show what each needs. Returns whether any of them got through. */
static bool warm_up_together(GPtrArray *warm_ups, guint arm)
{
    g_autoptr(GPtrArray) due = g_ptr_array_new();
    FOR_EACH (WarmUp, warm_up, warm_ups) {
        if (is_due(warm_up, arm) && (arm == 0 || warm_up->has_cases))
            g_ptr_array_add(due, warm_up);
    }
    if (due->len < 2 || !share_tuning(((WarmUp *)due->pdata[0])->row, arm, NULL))
        return false;
    g_ptr_array_sort(due, longest_first);
    g_autoptr(GArray) lodgers = g_array_new(FALSE, FALSE, sizeof(Lodger));
    FOR_EACH (const WarmUp, warm_up, due)
        g_array_append_vals(lodgers, &(Lodger){warm_up->probes, warm_up->load.memory}, 1);
    lodgers_warm_up((Lodger *)lodgers->data, lodgers->len, arm);

    bool any = false;
    for (guint i = 0; i < due->len; i++) {
        g_autoptr(Execution) execution = g_array_index(lodgers, Lodger, i).execution;
        if (execution && execution->has_cases && !execution->notes) {
            keep(due->pdata[i], g_steal_pointer(&execution));
            any = true;
        }
    }
    return any;
}

static void warm_up_one_server(GPtrArray *due, guint arm)
{
    WarmUp *first = due->pdata[0];
    Execution *execution = share_tuning(first->row, arm, &first->failure)
                               ? execution_new(first->row, arm, true, 0, &first->failure)
                               : NULL;
    g_autoptr(GPtrArray) visits = g_ptr_array_new_with_free_func((GDestroyNotify)visit_free);
    FOR_EACH (WarmUp, warm_up, execution ? due : NULL) {
        Visit *visit =
            visit_open(warm_up->probes,
                       warm_up == first ? execution : execution_beside(execution, warm_up->row),
                       list_at(visits, 0));
        visit->runs_wanted = warm_up->runs;
        g_ptr_array_add(visits, visit);
    }
    if (execution)
        visits_make(visits);
    for (guint i = 0; i < visits->len; i++) {
        Visit *visit = visits->pdata[i];
        WarmUp *warm_up = due->pdata[i];
        if (!(warm_up->failure = g_steal_pointer(&visit->failure)))
            keep(warm_up, g_steal_pointer(&visit->execution));
        excuse_if_doubtful(warm_up, arm);
    }
}

void warm_ups_run(GPtrArray *warm_ups)
{
    const BenchmarkRow *first = ((WarmUp *)warm_ups->pdata[0])->row;
    for (guint arm = 0; arm < first->arm_count; arm++) {
        g_autoptr(GPtrArray) due = g_ptr_array_new();
        FOR_EACH (WarmUp, warm_up, warm_ups) {
            if (is_due(warm_up, arm))
                g_ptr_array_add(due, warm_up);
        }
        if (due->len && servers_are_alike(first, first))
            warm_up_one_server(due, arm);
        while (warm_up_together(due, arm) && cancel_check(NULL))
            continue;
        FOR_EACH (WarmUp, warm_up, due) {
            if (is_due(warm_up, arm) && cancel_check(&warm_up->failure) &&
                !warm_up_arm(warm_up, arm, &warm_up->failure))
                excuse_if_doubtful(warm_up, arm);
        }
    }
}

bool warm_up_survey(WarmUp *warm_up, GError **error)
{
    const BenchmarkRow *row = warm_up->row;
    g_autofree double *earlier = g_new(double, row->arm_count);
    warm_up->conduct = (Conduct){0};
    warm_up->runs += SURVEY_RUNS;
    for (guint run = 0; run < SURVEY_RUNS * row->arm_count; run++) {
        guint arm = run % row->arm_count;
        if (row->arms[arm].absent)
            continue;
        g_autoptr(Execution) execution = probe_set_run(warm_up->probes, arm, true, error);
        if (!execution)
            return false;
        note_conduct(&warm_up->conduct, execution);
        if (run >= row->arm_count)
            warm_up->wander =
                fmax(warm_up->wander, fabs(log(execution->outcome.wall / earlier[arm])));
        earlier[arm] = execution->outcome.wall;
    }
    return true;
}

const char *warm_up_shared_file(const WarmUp *warm_up)
{
    const char *ours = workspace_root(warm_up->row->arms[0].dir->workspace);
    g_autoptr(GHashTable) writers = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint arm = 0; arm < warm_up->row->arm_count; arm++) {
        Execution *execution = warm_up->last[arm];
        FOR_EACH (const Use, use, execution ? execution->uses : NULL) {
            if (use->kind != USE_OUTPUT || path_below(ours, use->real) ||
                path_below("/proc", use->path))
                continue;
            const Execution *writer = g_hash_table_lookup(writers, use->real);
            if (writer && writer != execution)
                return use->real;
            g_hash_table_insert(writers, use->real, execution);
        }
    }
    return NULL;
}
