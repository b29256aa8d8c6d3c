#include "runner/measure/interleaver.h"

#include "gate/kernels/start_up.h"
#include "gate/model/aliases.h"
#include "gate/verdict/timer_resolution.h"
#include "runner/measure/batch_size.h"
#include "runner/measure/pair_taker.h"
#include "runner/measure/tuner_cache.h"
#include "runner/probes/cases.h"
#include "runner/process/cancel.h"
#include "util/list.h"
#include "util/log.h"

#include <math.h>

/* A pick that is slow one time in three is then slow every time in 1 gate of 243. */
#define MOST_RETUNINGS 4

typedef struct {
    const BenchmarkRow *row;
    const Schedule *schedule;
    PairTaker taker;
    double *first_runs;  /* by arm, like the next */
    GPtrArray **metrics; /* judged */
} Interleaver;

static void interleaver_clear(Interleaver *interleaver)
{
    PairTaker *taker = &interleaver->taker;
    g_clear_pointer(&taker->probes, probe_set_close);
    drop_trials(taker);
    for (guint arm = 1; arm < interleaver->row->arm_count; arm++)
        g_clear_pointer(&interleaver->metrics[arm], g_ptr_array_unref);
    g_free(taker->trials);
    g_rand_free(taker->coin);
    g_free(interleaver->first_runs);
    g_free(interleaver->metrics);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Interleaver, interleaver_clear)

/* Each row has a coin of its own, so that --only repeats the order that it had in the whole run. */
static Interleaver interleaver_of(const BenchmarkRow *row, const Schedule *schedule,
                                  const char *title)
{
    const Benchmark *benchmark = row->benchmark;
    guint32 seeds[] = {schedule->seed, g_str_hash(row->name)};
    guint rows_left = schedule->rows - schedule->position + 1;
    bool narrows = cases_can_narrow(row);
    PairTaker taker = {.row = row,
                       .page_cache = schedule->page_cache,
                       .plan = {benchmark->name, row->name, &benchmark->rules, schedule->aliases,
                                schedule->alpha, schedule->least_pairs, schedule->precision,
                                row->rivals, narrows},
                       .narrows = narrows,
                       .title = title,
                       .coin = g_rand_new_with_seed_array(seeds, G_N_ELEMENTS(seeds)),
                       .pace = pace_begin(benchmark->budget, cancel_seconds_left() / rows_left),
                       .trials = g_new0(Trial *, row->arm_count)};
    return (Interleaver){row, schedule, taker, g_new0(double, row->arm_count),
                         g_new0(GPtrArray *, row->arm_count)};
}

static bool warm_up_one(Interleaver *interleaver, guint arm, double *first_run, GError **error)
{
    PairTaker *taker = &interleaver->taker;
    return warm_up_arm(taker->probes, taker->row, arm, interleaver->schedule->prepare_timeout,
                       &taker->warm_up, first_run, error);
}

static bool warm_up(Interleaver *interleaver, GError **error)
{
    const BenchmarkRow *row = interleaver->row;
    for (guint arm = 0; arm < row->arm_count; arm++) {
        g_autoptr(GError) failure = NULL;
        if (row->arms[arm].absent ||
            warm_up_one(interleaver, arm, &interleaver->first_runs[arm], &failure))
            continue;
        if (!row->arms[arm].doubtful || !error_is(failure, ERROR_FAILED)) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return false;
        }
        row->arms[arm].absent = true;
        row_report(row, arm, SEVERITY_WARNING, "not in %s's config, and it does not run %s",
                   row->arms[arm].dir->name, failure->message);
    }
    interleaver->taker.batch = batch_size(row, &interleaver->taker.warm_up);
    interleaver->taker.may_slice = batch_suits_cpu(row, &interleaver->taker.warm_up);
    pace_warmed(&interleaver->taker.pace);
    return true;
}

static bool take_shared_pairs(PairTaker *taker, guint most, GError **error)
{
    PageCache *page_cache = taker->page_cache;
    bool taken =
        (!page_cache || page_cache_share(page_cache, error)) && take_pairs(taker, most, error);
    return (!page_cache || page_cache_unshare(page_cache, taken ? error : NULL)) && taken;
}

static void take_metrics(Interleaver *interleaver, guint arm)
{
    const PairTaker *taker = &interleaver->taker;
    BenchmarkRun *record = taker->row->arms[arm].record;
    record->retaken = taker->retaken;
    record->seconds = pace_elapsed(&taker->pace);
    g_autoptr(GPtrArray) metrics = trial_take_metrics(taker->trials[arm]);
    if (taker->plan.start_up_only) {
        start_up_replace(interleaver->metrics[arm], metrics);
        return;
    }
    record->pairs = trial_pairs(taker->trials[arm]);
    g_clear_pointer(&interleaver->metrics[arm], g_ptr_array_unref);
    interleaver->metrics[arm] = g_steal_pointer(&metrics);
}

/* A trial that is cancelled still gives what it has. */
static bool run_trials(Interleaver *interleaver, GError **error)
{
    PairTaker *taker = &interleaver->taker;
    bool taken = take_shared_pairs(taker, MOST_PAIRS, error);
    for (guint arm = 1;
         taker->pairs && (taken || !cancel_check(NULL)) && arm < taker->row->arm_count; arm++)
        take_metrics(interleaver, arm);
    return taken;
}

static bool has_regression(const GPtrArray *metrics)
{
    FOR_EACH (const Metric, metric, metrics) {
        if (metric->gated && metric->verdict == VERDICT_REGRESSION)
            return true;
    }
    return false;
}

/* Whether one fresh pair shows less than half of some regression. */
static bool any_has_faded(const GPtrArray *judged, const GPtrArray *fresh)
{
    FOR_EACH (const Metric, metric, judged) {
        const Metric *again = metric_fails(metric) ? metrics_find(fresh, metric->id) : NULL;
        if (again && metric_worsening(again) < metric_worsening(metric) / 2)
            return true;
    }
    return false;
}

static bool retune(Interleaver *interleaver, char *const *caches, GError **error)
{
    const BenchmarkRow *row = interleaver->row;
    PairTaker *taker = &interleaver->taker;
    log_line("%s: tuning head afresh, to see whether it was only unlucky", taker->title);
    if (!tuner_cache_forget(row->arms[SIDE_HEAD].dir, caches, error) ||
        !warm_up_one(interleaver, SIDE_HEAD, &(double){0}, error) ||
        !take_shared_pairs(taker, 1, error))
        return false;
    g_autoptr(GPtrArray) fresh = trial_take_metrics(taker->trials[SIDE_HEAD]);
    if (!any_has_faded(interleaver->metrics[SIDE_HEAD], fresh))
        return true;
    row_report(row, SIDE_HEAD, SEVERITY_NOTE,
               "head was measured again, since it ran faster after fresh autotuning");
    return run_trials(interleaver, error);
}

/* A regression has to survive fresh tuning, if head has tuned anything for itself. */
static bool rule_out_tuning_luck(Interleaver *interleaver, GError **error)
{
    if (interleaver->row->rivals)
        return true;
    const Arm *arms = interleaver->row->arms;
    for (int try = 0; try < MOST_RETUNINGS && has_regression(interleaver->metrics[SIDE_HEAD]);
         try++) {
        g_auto(GStrv) caches =
            tuner_cache_find_own(arms[SIDE_BASE].dir, arms[SIDE_HEAD].dir, error);
        if (!caches)
            return false;
        if (!*caches || (try > 0 && pace_left(&interleaver->taker.pace) < 0))
            return true;
        if (!retune(interleaver, caches, error))
            return false;
    }
    return true;
}

static bool measure_start_up_again(Interleaver *interleaver, GError **error)
{
    Doubt doubt = DOUBT_NONE;
    for (guint arm = 1; arm < interleaver->row->arm_count; arm++)
        doubt = MAX(doubt, start_up_doubt(interleaver->metrics[arm]));
    if (doubt == DOUBT_NONE)
        return true;
    PairTaker *taker = &interleaver->taker;
    log_line("%s: start-up %s; measuring that a pair at a time", taker->title,
             doubt == DOUBT_NAMED ? "is gated" : "looks slower");
    taker->batch = MIN(taker->batch, 1);
    taker->plan.start_up_only = true;
    taker->hurried = doubt == DOUBT_LOOKS_WORSE;
    taker->pace.outdated = true;
    return run_trials(interleaver, error) && rule_out_tuning_luck(interleaver, error);
}

static void warn_of_coarse_timers(const BenchmarkRow *row, guint arm, const GPtrArray *metrics)
{
    g_auto(GStrv) coarse = NULL;
    FOR_EACH (const Metric, metric, metrics) {
        bool quiet =
            metric->verdict == VERDICT_UNCHANGED || metric->verdict == VERDICT_INCONCLUSIVE;
        if (metric->gated && quiet && metric->threshold > 0 &&
            timer_resolution(metric) > metric->threshold * metric->value[SIDE_HEAD])
            strv_add(&coarse, metric->id);
    }
    g_autofree char *names = strv_summary(coarse, 3);
    if (coarse)
        row_report(row, arm, SEVERITY_WARNING,
                   "the timer's tick exceeds the threshold, and could hide a change in %s; print "
                   "more digits, or do more work",
                   names);
}

/* It shows what the pairs leave out: compiling, and filling caches. */
static void add_first_run(const Interleaver *interleaver, guint arm)
{
    const BenchmarkRow *row = interleaver->row;
    g_autofree char *given = g_strconcat(row->name, ":first_run", NULL);
    g_autofree char *id = aliases_rename(interleaver->schedule->aliases, given);
    double seconds[] = {interleaver->first_runs[0], interleaver->first_runs[arm]};
    if (!seconds[SIDE_BASE] || !seconds[SIDE_HEAD] || row->named_cases)
        return;
    Metric *first = comparison_add_timing(row->arms[arm].comparison, row->benchmark->name, id,
                                          SOURCE_PROCESS, seconds);
    metric_set_note(first, "the warm-up, timed once");
}

static void open_record(const BenchmarkRow *row, guint index)
{
    Arm *arm = &row->arms[index];
    arm->record = record_append(arm->comparison->benchmarks, &benchmark_run_type);
    arm->record->name = g_strdup(row->name);
    arm->record->command[SIDE_BASE] = g_strdup(row->arms[0].command);
    arm->record->command[SIDE_HEAD] = g_strdup(arm->command);
    arm->record->warmups = row->benchmark->warmup;
    facts_merge(arm->record->env, row->benchmark->env);
    facts_merge(arm->record->env, arm->env);
    facts_merge(arm->record->env, row->values);
}

bool interleave(const BenchmarkRow *row, const Schedule *schedule, GError **error)
{
    for (guint arm = 1; arm < row->arm_count; arm++)
        open_record(row, arm);
    g_autofree char *title =
        g_strdup_printf("[%u/%u] %s", schedule->position, schedule->rows, row->name);
    log_line("%s: warming up", title);

    g_autoptr(GError) failure = NULL;
    g_auto(Interleaver) interleaver = interleaver_of(row, schedule, title);
    bool measured = (interleaver.taker.probes = probe_set_open(row, &failure)) &&
                    warm_up(&interleaver, &failure) && run_trials(&interleaver, &failure) &&
                    rule_out_tuning_luck(&interleaver, &failure) &&
                    measure_start_up_again(&interleaver, &failure);
    bool cancelled = !cancel_check(error);
    for (guint arm = 1; arm < row->arm_count; arm++) {
        Comparison *comparison = row->arms[arm].comparison;
        if (!measured && !cancelled) {
            comparison_report_error(comparison, row->name, failure);
        } else if (interleaver.metrics[arm]) {
            warn_of_coarse_timers(row, arm, interleaver.metrics[arm]);
            g_ptr_array_extend_and_steal(comparison->metrics,
                                         g_steal_pointer(&interleaver.metrics[arm]));
            add_first_run(&interleaver, arm);
        }
    }
    return !cancelled;
}
