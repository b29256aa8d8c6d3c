#include "runner/measure/interleaver.h"

#include "gate/model/cases.h"
#include "gate/verdict/judge.h"
#include "gate/verdict/timer_resolution.h"
#include "gate/verdict/trial.h"
#include "runner/measure/probe_set.h"
#include "runner/process/cancel.h"
#include "runner/process/environment.h"
#include "runner/workspace/side_dir.h"
#include "util/list.h"
#include "util/log.h"
#include "util/text.h"

#define MOST_RETAKES 5

typedef struct {
    const BenchmarkRow *row;
    const Schedule *schedule;
    ProbeSet *probes;
    Trial **trials; /* by arm; none for arm 0 */
    GRand *coin;
    GTimer *clock; /* from the end of the warm-up */
    guint rounds, retaken;
} Interleaver;

static void interleaver_clear(Interleaver *interleaver)
{
    g_clear_pointer(&interleaver->probes, probe_set_close);
    for (guint arm = 1; arm < interleaver->row->arm_count; arm++)
        trial_free(interleaver->trials[arm]);
    g_free(interleaver->trials);
    g_rand_free(interleaver->coin);
    g_timer_destroy(interleaver->clock);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Interleaver, interleaver_clear)

/* Each row has a coin of its own, so that --only repeats the order that it had in the whole run. */
static Interleaver interleaver_of(const BenchmarkRow *row, const Schedule *schedule)
{
    guint32 seeds[] = {schedule->seed, g_str_hash(row->name)};
    Interleaver interleaver = {.row = row,
                               .schedule = schedule,
                               .trials = g_new0(Trial *, row->arm_count),
                               .coin = g_rand_new_with_seed_array(seeds, G_N_ELEMENTS(seeds)),
                               .clock = g_timer_new()};
    TrialPlan plan = {row->benchmark->name, row->name,       &row->benchmark->rules,
                      schedule->aliases,    schedule->alpha, schedule->least_pairs};
    for (guint arm = 1; arm < row->arm_count; arm++)
        interleaver.trials[arm] = trial_new(&plan);
    return interleaver;
}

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

static bool warm_up_arm(Interleaver *interleaver, guint arm, GError **error)
{
    if (!row_prepare(interleaver->row, arm, interleaver->schedule->prepare_timeout, error))
        return false;
    for (int i = 0; i < interleaver->row->benchmark->warmup; i++) {
        g_autoptr(Readings) readings = probe_set_run(interleaver->probes, arm, true, NULL, error);
        if (!readings)
            return false;
    }
    return true;
}

static bool warm_up(Interleaver *interleaver, GError **error)
{
    const BenchmarkRow *row = interleaver->row;
    for (guint arm = 0; arm < row->arm_count; arm++) {
        g_autoptr(GError) failure = NULL;
        if (row->arms[arm].absent || warm_up_arm(interleaver, arm, &failure))
            continue;
        if (!row->arms[arm].doubtful || !error_is(failure, ERROR_FAILED)) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return false;
        }
        row->arms[arm].absent = true;
        row_report(row, arm, SEVERITY_WARNING, "not in %s's config, and it does not run %s",
                   row->arms[arm].dir->name, failure->message);
    }
    return true;
}

static bool pending(const Interleaver *interleaver, guint arm)
{
    if (arm > 0)
        return !trial_finished(interleaver->trials[arm]);
    for (guint head = 1; head < interleaver->row->arm_count; head++) {
        if (pending(interleaver, head))
            return true;
    }
    return false;
}

/* Any two arms of a shuffle are in the order of a fair coin. */
static GArray *draw_order(Interleaver *interleaver)
{
    GArray *order = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint arm = 0; arm < interleaver->row->arm_count; arm++) {
        if (pending(interleaver, arm) && !interleaver->row->arms[arm].absent)
            g_array_insert_val(order, g_rand_int_range(interleaver->coin, 0, order->len + 1), arm);
    }
    return order;
}

typedef struct {
    Readings *readings; /* NULL for an arm that did not run */
    guint position;
} Turn;

static void turn_clear(void *turn)
{
    g_clear_pointer(&((Turn *)turn)->readings, g_ptr_array_unref);
}

static bool enter_pair(Interleaver *interleaver, guint arm, Turn *base, Turn *head, GError **error)
{
    if (base->readings && head->readings && interleaver->schedule->rivals)
        cases_align(head->readings, base->readings, true);
    else if (base->readings && head->readings)
        cases_align(base->readings, head->readings, false);

    bool base_first = base->readings && (!head->readings || base->position < head->position);
    double elapsed = g_timer_elapsed(interleaver->clock, NULL);
    BenchmarkRun *record = interleaver->row->arms[arm].record;
    record->pairs++;
    record->retaken = interleaver->retaken;
    record->seconds = elapsed;
    return trial_add(interleaver->trials[arm], base->readings, head->readings,
                     base_first ? SIDE_BASE : SIDE_HEAD,
                     elapsed >= interleaver->row->benchmark->budget, error);
}

static bool play_round(Interleaver *interleaver, GError **error)
{
    const BenchmarkRow *row = interleaver->row;
    g_autoptr(GArray) order = draw_order(interleaver);
    g_autoptr(GArray) all = g_array_new(FALSE, TRUE, sizeof(Turn));
    g_array_set_clear_func(all, turn_clear);
    Turn *turns = (Turn *)g_array_set_size(all, row->arm_count)->data;
    g_autofree char *disturbance = NULL;
    for (guint position = 0; position < order->len; position++) {
        guint arm = g_array_index(order, guint, position);
        turns[arm] =
            (Turn){probe_set_run(interleaver->probes, arm, false, &disturbance, error), position};
        if (!turns[arm].readings)
            return false;
    }
    interleaver->rounds++;
    if (disturbance && interleaver->retaken < MOST_RETAKES) {
        interleaver->retaken++;
        log_line("%s: retaking a pair: %s", row->name, disturbance);
        return true;
    }
    if (disturbance)
        row_report(row, 0, SEVERITY_WARNING, "pairs were kept after %d retakes, although %s",
                   MOST_RETAKES, disturbance);
    for (guint arm = 1; arm < row->arm_count; arm++) {
        if (pending(interleaver, arm) &&
            !enter_pair(interleaver, arm, &turns[0], &turns[arm], error))
            return false;
    }
    return true;
}

static void show_progress(const Interleaver *interleaver)
{
    const Schedule *schedule = interleaver->schedule;
    guint pairs = interleaver->rounds - interleaver->retaken, next = judge_next_look(pairs);
    double elapsed = g_timer_elapsed(interleaver->clock, NULL),
           pace = elapsed / interleaver->rounds;
    double budget = MIN(interleaver->row->benchmark->budget, MOST_PAIRS * pace);
    g_autofree char *soonest = text_duration((next - pairs) * pace);
    g_autofree char *latest = text_duration(MAX(budget, PATIENT_PAIRS * pace) - elapsed);
    g_autofree char *line = g_strdup_printf(
        "[%u/%u] %s: %u pair%s; %s left to the next look, %s at most", schedule->position,
        schedule->rows, interleaver->row->name, pairs, plural(pairs), soonest, latest);
    if (interleaver->rounds == 1)
        log_line("%s", line);
    else
        log_status("%s", line);
}

static bool play(Interleaver *interleaver, GError **error)
{
    PageCache *page_cache = interleaver->schedule->page_cache;
    bool played = !page_cache || page_cache_share(page_cache, error);
    g_timer_start(interleaver->clock);
    while (played && pending(interleaver, 0)) {
        if (page_cache)
            page_cache_shuffle(page_cache);
        played = play_round(interleaver, error);
        if (played && pending(interleaver, 0))
            show_progress(interleaver);
    }
    return (!page_cache || page_cache_unshare(page_cache, played ? error : NULL)) && played;
}

static void hand_in(const Interleaver *interleaver, guint arm)
{
    const BenchmarkRow *row = interleaver->row;
    GPtrArray *metrics = trial_take_metrics(interleaver->trials[arm]);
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
    g_ptr_array_extend_and_steal(row->arms[arm].comparison->metrics, metrics);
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
    log_line("[%u/%u] %s: warming up", schedule->position, schedule->rows, row->name);

    g_autoptr(GError) failure = NULL;
    g_auto(Interleaver) interleaver = interleaver_of(row, schedule);
    interleaver.probes = probe_set_open(row, &failure);
    bool measured =
        interleaver.probes && warm_up(&interleaver, &failure) && play(&interleaver, &failure);
    if (!cancel_check(error))
        return false;
    for (guint arm = 1; arm < row->arm_count; arm++) {
        if (measured)
            hand_in(&interleaver, arm);
        else
            comparison_report_error(row->arms[arm].comparison, row->name, failure);
    }
    return true;
}
