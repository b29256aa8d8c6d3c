#include "runner/interleave.h"

#include "gate/cases.h"
#include "gate/judge.h"
#include "gate/tick.h"
#include "gate/trial.h"
#include "runner/cancel.h"
#include "runner/environment.h"
#include "runner/session.h"
#include "runner/site.h"
#include "util/list.h"
#include "util/log.h"
#include "util/text.h"

#define MOST_RETAKES 5

typedef struct {
    const Study *study;
    const Schedule *schedule;
    Session *session;
    Trial **trials; /* by arm; none for arm 0 */
    GRand *coin;
    GTimer *clock; /* from the end of the warm-up */
    guint rounds, retaken;
} Contest;

static void contest_clear(Contest *contest)
{
    g_clear_pointer(&contest->session, session_close);
    for (guint arm = 1; arm < contest->study->arm_count; arm++)
        trial_free(contest->trials[arm]);
    g_free(contest->trials);
    g_rand_free(contest->coin);
    g_timer_destroy(contest->clock);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Contest, contest_clear)

/* Each row has a coin of its own, so that --only repeats the order that it had in the whole run. */
static Contest contest_of(const Study *study, const Schedule *schedule)
{
    guint32 seeds[] = {schedule->seed, g_str_hash(study->name)};
    Contest contest = {.study = study,
                       .schedule = schedule,
                       .trials = g_new0(Trial *, study->arm_count),
                       .coin = g_rand_new_with_seed_array(seeds, G_N_ELEMENTS(seeds)),
                       .clock = g_timer_new()};
    TrialPlan plan = {study->benchmark->name, study->name,     &study->benchmark->rules,
                      schedule->aliases,      schedule->alpha, schedule->least_pairs};
    for (guint arm = 1; arm < study->arm_count; arm++)
        contest.trials[arm] = trial_new(&plan);
    return contest;
}

bool study_prepare(const Study *study, guint arm, double timeout, GError **error)
{
    if (!study->benchmark->prepare)
        return true;
    Site *site = study->arms[arm].site;
    g_autofree char *activity = g_strdup_printf("preparing %s on %s", study->name, site->name);
    g_autoptr(Facts) variables = study_variables(study, arm);
    g_auto(GStrv) env = site_environment(site);
    environment_set(&env, variables);
    return site_run_with(site, env, activity, study->benchmark->prepare, timeout, NULL, error);
}

static bool warm_up_arm(Contest *contest, guint arm, GError **error)
{
    if (!study_prepare(contest->study, arm, contest->schedule->prepare_timeout, error))
        return false;
    for (int i = 0; i < contest->study->benchmark->warmup; i++) {
        g_autoptr(Readings) readings = session_run(contest->session, arm, true, NULL, error);
        if (!readings)
            return false;
    }
    return true;
}

static bool warm_up(Contest *contest, GError **error)
{
    const Study *study = contest->study;
    for (guint arm = 0; arm < study->arm_count; arm++) {
        g_autoptr(GError) failure = NULL;
        if (study->arms[arm].absent || warm_up_arm(contest, arm, &failure))
            continue;
        if (!study->arms[arm].doubtful || !error_is(failure, ERROR_FAILED)) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return false;
        }
        study->arms[arm].absent = true;
        study_report(study, arm, SEVERITY_WARNING, "not in %s's config, and it does not run %s",
                     study->arms[arm].site->name, failure->message);
    }
    return true;
}

static bool pending(const Contest *contest, guint arm)
{
    if (arm > 0)
        return !trial_finished(contest->trials[arm]);
    for (guint head = 1; head < contest->study->arm_count; head++) {
        if (pending(contest, head))
            return true;
    }
    return false;
}

/* Any two arms of a shuffle are in the order of a fair coin. */
static GArray *draw_order(Contest *contest)
{
    GArray *order = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint arm = 0; arm < contest->study->arm_count; arm++) {
        if (pending(contest, arm) && !contest->study->arms[arm].absent)
            g_array_insert_val(order, g_rand_int_range(contest->coin, 0, order->len + 1), arm);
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

static bool enter_pair(Contest *contest, guint arm, Turn *base, Turn *head, GError **error)
{
    if (base->readings && head->readings && contest->schedule->rivals)
        cases_align(head->readings, base->readings, true);
    else if (base->readings && head->readings)
        cases_align(base->readings, head->readings, false);

    bool base_first = base->readings && (!head->readings || base->position < head->position);
    double elapsed = g_timer_elapsed(contest->clock, NULL);
    BenchmarkRun *record = contest->study->arms[arm].record;
    record->pairs++;
    record->retaken = contest->retaken;
    record->seconds = elapsed;
    return trial_add(contest->trials[arm], base->readings, head->readings,
                     base_first ? SIDE_BASE : SIDE_HEAD,
                     elapsed >= contest->study->benchmark->budget, error);
}

static bool play_round(Contest *contest, GError **error)
{
    const Study *study = contest->study;
    g_autoptr(GArray) order = draw_order(contest);
    g_autoptr(GArray) all = g_array_new(FALSE, TRUE, sizeof(Turn));
    g_array_set_clear_func(all, turn_clear);
    Turn *turns = (Turn *)g_array_set_size(all, study->arm_count)->data;
    g_autofree char *disturbance = NULL;
    for (guint position = 0; position < order->len; position++) {
        guint arm = g_array_index(order, guint, position);
        turns[arm] =
            (Turn){session_run(contest->session, arm, false, &disturbance, error), position};
        if (!turns[arm].readings)
            return false;
    }
    contest->rounds++;
    if (disturbance && contest->retaken < MOST_RETAKES) {
        contest->retaken++;
        log_line("%s: retaking a pair: %s", study->name, disturbance);
        return true;
    }
    if (disturbance)
        study_report(study, 0, SEVERITY_WARNING, "pairs were kept after %d retakes, although %s",
                     MOST_RETAKES, disturbance);
    for (guint arm = 1; arm < study->arm_count; arm++) {
        if (pending(contest, arm) && !enter_pair(contest, arm, &turns[0], &turns[arm], error))
            return false;
    }
    return true;
}

static void show_progress(const Contest *contest)
{
    const Schedule *schedule = contest->schedule;
    guint pairs = contest->rounds - contest->retaken, next = judge_next_look(pairs);
    double elapsed = g_timer_elapsed(contest->clock, NULL), pace = elapsed / contest->rounds;
    double budget = MIN(contest->study->benchmark->budget, MOST_PAIRS * pace);
    g_autofree char *soonest = text_duration((next - pairs) * pace);
    g_autofree char *latest = text_duration(MAX(budget, PATIENT_PAIRS * pace) - elapsed);
    g_autofree char *line = g_strdup_printf(
        "[%u/%u] %s: %u pair%s; %s left to the next look, %s at most", schedule->position,
        schedule->rows, contest->study->name, pairs, plural(pairs), soonest, latest);
    if (contest->rounds == 1)
        log_line("%s", line);
    else
        log_status("%s", line);
}

static bool play(Contest *contest, GError **error)
{
    Placement *placement = contest->schedule->placement;
    bool played = !placement || placement_share(placement, error);
    g_timer_start(contest->clock);
    while (played && pending(contest, 0)) {
        if (placement)
            placement_shuffle(placement);
        played = play_round(contest, error);
        if (played && pending(contest, 0))
            show_progress(contest);
    }
    return (!placement || placement_unshare(placement, played ? error : NULL)) && played;
}

static void hand_in(const Contest *contest, guint arm)
{
    const Study *study = contest->study;
    GPtrArray *metrics = trial_take_metrics(contest->trials[arm]);
    g_auto(GStrv) coarse = NULL;
    FOR_EACH (const Metric, metric, metrics) {
        bool quiet =
            metric->verdict == VERDICT_UNCHANGED || metric->verdict == VERDICT_INCONCLUSIVE;
        if (metric->gated && quiet && metric->threshold > 0 &&
            metric_tick(metric) > metric->threshold * metric->value[SIDE_HEAD])
            strv_add(&coarse, metric->id);
    }
    g_autofree char *names = strv_summary(coarse, 3);
    if (coarse)
        study_report(study, arm, SEVERITY_WARNING,
                     "the timer's tick exceeds the threshold, and could hide a change in %s; print "
                     "more digits, or do more work",
                     names);
    g_ptr_array_extend_and_steal(study->arms[arm].comparison->metrics, metrics);
}

static void open_record(const Study *study, guint index)
{
    Arm *arm = &study->arms[index];
    arm->record = record_append(arm->comparison->benchmarks, &benchmark_run_type);
    arm->record->name = g_strdup(study->name);
    arm->record->command[SIDE_BASE] = g_strdup(study->arms[0].command);
    arm->record->command[SIDE_HEAD] = g_strdup(arm->command);
    arm->record->warmups = study->benchmark->warmup;
    facts_merge(arm->record->env, study->benchmark->env);
    facts_merge(arm->record->env, arm->env);
    facts_merge(arm->record->env, study->values);
}

bool interleave(const Study *study, const Schedule *schedule, GError **error)
{
    for (guint arm = 1; arm < study->arm_count; arm++)
        open_record(study, arm);
    log_line("[%u/%u] %s: warming up", schedule->position, schedule->rows, study->name);

    g_autoptr(GError) failure = NULL;
    g_auto(Contest) contest = contest_of(study, schedule);
    contest.session = session_open(study, &failure);
    bool measured = contest.session && warm_up(&contest, &failure) && play(&contest, &failure);
    if (!cancel_check(error))
        return false;
    for (guint arm = 1; arm < study->arm_count; arm++) {
        if (measured)
            hand_in(&contest, arm);
        else
            comparison_report_error(study->arms[arm].comparison, study->name, failure);
    }
    return true;
}
