#include "runner/measure/pair_taker.h"

#include "gate/kernels/passes.h"
#include "gate/model/cases.h"
#include "gate/verdict/statistics.h"
#include "runner/measure/batch_size.h"
#include "util/list.h"
#include "util/log.h"
#include "util/text.h"

#include <math.h>

#define MOST_RETAKES 5

/* A process that takes this much longer than its warm-up may be waiting for one that is held. */
#define STUCK_FACTOR 10
#define STUCK_SECONDS 20

/* After a failure, the next batch is this many times smaller. */
#define RETREAT 3

/* On a steady machine, the first pairs take as long as each other, to within this. */
#define STEADY_THRESHOLDS 2

/* Takes over `cases`. Fewer or more of them change the time that a pair takes. */
static void set_open_cases(PairTaker *taker, GStrv cases)
{
    g_auto(GStrv) before = taker->open_cases;
    taker->pace.outdated |=
        (before ? g_strv_length(before) : 0) != (cases ? g_strv_length(cases) : 0);
    taker->open_cases = cases;
}

void drop_trials(PairTaker *taker)
{
    set_open_cases(taker, NULL);
    for (guint arm = 1; arm < taker->row->arm_count; arm++)
        g_clear_pointer(&taker->trials[arm], trial_free);
    taker->pairs = 0;
}

static void start_trials(PairTaker *taker)
{
    drop_trials(taker);
    taker->plan.crowded = taker->batch > 1;
    for (guint arm = 1; arm < taker->row->arm_count; arm++)
        taker->trials[arm] = trial_new(&taker->plan);
}

/* The first trial that is not finished, or NULL. */
static const Trial *open_trial(const PairTaker *taker)
{
    for (guint arm = 1; arm < taker->row->arm_count; arm++) {
        if (!trial_finished(taker->trials[arm]))
            return taker->trials[arm];
    }
    return NULL;
}

/* The arms that are still to be run, in the order of the coin. */
static GArray *draw_order(const PairTaker *taker)
{
    const BenchmarkRow *row = taker->row;
    g_autofree guint *all = shuffled(row->arm_count, taker->coin);
    GArray *order = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = 0; i < row->arm_count; i++) {
        if (!row->arms[all[i]].absent && (all[i] == 0 || !trial_finished(taker->trials[all[i]])))
            g_array_append_val(order, all[i]);
    }
    return order;
}

/* A full batch, unless its work would not fit the time that is left. */
static guint pairs_to_start(const PairTaker *taker, guint arms, guint most)
{
    double left = taker->pace.budget - pace_elapsed(&taker->pace);
    bool affordable = taker->batch * arms * gpu_load_serial(&taker->warm_up.load) < left;
    guint needed = taker->pairs ? trial_pairs_wanted(open_trial(taker)) : STUDENT_FEWEST;
    return CLAMP(affordable ? taker->batch : MIN(needed, taker->batch), 1, most - taker->pairs);
}

/* Adds the executions of some pairs, each pair's in the order that they ran or started. */
static bool run_pairs(PairTaker *taker, guint pairs, GPtrArray *executions, GError **error)
{
    const Benchmark *benchmark = taker->row->benchmark;
    for (guint pair = 0; pair < pairs; pair++) {
        g_autoptr(GArray) order = draw_order(taker);
        for (guint i = 0; i < order->len; i++) {
            guint arm = g_array_index(order, guint, i);
            guint slot = taker->batch ? executions->len : 0;
            Execution *execution = execution_new(taker->row, arm, false, slot, error);
            if (!execution)
                return false;
            g_ptr_array_add(executions, execution);
            execution->open_cases = taker->open_cases;
            if (!taker->batch && !probe_set_run_alone(taker->probes, execution, error))
                return false;
        }
    }
    TurnRules turns = {
        executions->len / pairs,
        fmin(benchmark->timeout, round(STUCK_FACTOR * taker->warm_up.seconds + STUCK_SECONDS)),
        batch_needs_whole_turns(benchmark), taker->coin};
    return !taker->batch || probe_set_run_together(taker->probes, executions, &turns, error);
}

static bool enter_pair(const PairTaker *taker, guint arm, Execution *const *pair, guint arms,
                       GError **error)
{
    Readings *base = NULL, *head = NULL;
    Side first = SIDE_HEAD;
    for (guint i = 0; i < arms; i++) {
        first = pair[i]->arm == 0 && !head ? SIDE_BASE : first;
        base = pair[i]->arm == 0 ? pair[i]->readings : base;
        head = pair[i]->arm == arm ? pair[i]->readings : head;
    }
    if (base && head && taker->row->rivals)
        cases_align(head, base, true);
    else if (base && head)
        cases_align(base, head, false);
    if (base && head && taker->batch)
        passes_match(base, head);
    return trial_add(taker->trials[arm], base, head, first, error);
}

static bool enter_pairs(PairTaker *taker, const GPtrArray *executions, guint pairs, GError **error)
{
    guint arms = executions->len / pairs;
    taker->pairs += pairs;
    Room room = pace_room(&taker->pace, taker->pairs);
    if (taker->batch > 1 || taker->plan.start_up_only) /* more would double most rows' time */
        room.ample = 0;
    if (taker->hurried)
        room.budget = MIN(room.budget, USUAL_PAIRS - 1);

    for (guint arm = 1; arm < taker->row->arm_count; arm++) {
        if (trial_finished(taker->trials[arm]))
            continue;
        for (guint pair = 0; pair < pairs; pair++) {
            if (!enter_pair(taker, arm, (Execution **)executions->pdata + pair * arms, arms, error))
                return false;
        }
        if (!trial_look(taker->trials[arm], room, error))
            return false;
    }
    if (taker->narrows)
        set_open_cases(taker, trial_open_cases(taker->trials[SIDE_HEAD]));
    return true;
}

static bool should_retake(PairTaker *taker, const GPtrArray *executions)
{
    const char *disturbance = NULL;
    FOR_EACH (const Execution, execution, executions)
        disturbance = disturbance ? disturbance : execution->disturbance;
    if (!disturbance)
        return false;
    if (taker->retaken < MOST_RETAKES && pace_elapsed(&taker->pace) < taker->pace.budget) {
        taker->retaken++;
        log_line("%s: retaking a pair: %s", taker->row->name, disturbance);
        return true;
    }
    row_report(taker->row, 0, SEVERITY_WARNING, "pairs were kept after %u retakes, although %s",
               taker->retaken, disturbance);
    return false;
}

/* Times that were taken in turns are not those of a lone process, so they are dropped. */
static void retreat(PairTaker *taker, guint pairs, const GError *failure)
{
    taker->batch = pairs > 1 ? MAX(pairs / RETREAT, 1) : 0;
    log_line("%s: trying fewer processes at once, after this: %s", taker->row->name,
             failure->message);
    row_report(
        taker->row, 0, SEVERITY_NOTE,
        "%s, since processes that were started together failed; `at_once:` sets how many are",
        taker->batch ? "smaller batches were run" : "one process ran at a time");
    if (!taker->batch || !taker->pairs)
        start_trials(taker);
}

static void widen(PairTaker *taker, const GError *failure)
{
    taker->narrows = false;
    set_open_cases(taker, NULL);
    row_report(taker->row, 0, SEVERITY_WARNING,
               "every process ran all cases, since `$cases` did not work %s", failure->message);
}

/* Its wall time or, with a harness, its first case's. */
static double first_gated(const Execution *execution)
{
    FOR_EACH (const Reading, reading, execution->readings) {
        if (reading->role == ROLE_GATED)
            return reading->value;
    }
    return execution->outcome.wall;
}

/* Where the machine's speed wanders by more than the threshold, only turns give both sides the
 * same machine. This is decided before any look can fail, and by what does not tell the sides
 * apart, so starting again adds no false alarm. */
static void slice_if_unsteady(PairTaker *taker, const GPtrArray *pair)
{
    double both = first_gated(pair->pdata[0]) * first_gated(pair->pdata[1]);
    taker->slowest = fmax(taker->slowest, both);
    taker->fastest = taker->fastest ? fmin(taker->fastest, both) : both;
    double wander = sqrt(taker->slowest / taker->fastest) - 1;
    taker->may_slice = taker->pairs + 1 < unanimity_fewest_pairs(FALSE_ALARM_BUDGET);
    if (wander <= STEADY_THRESHOLDS * taker->plan.rules->threshold || !open_trial(taker))
        return;
    log_line("%s: the machine's speed wanders, so base and head will take turns", taker->title);
    taker->may_slice = false;
    taker->batch = 1;
    start_trials(taker);
}

static bool take_batch(PairTaker *taker, guint most, GError **error)
{
    g_autoptr(GTimer) timer = g_timer_new();
    g_autoptr(GPtrArray) executions =
        g_ptr_array_new_with_free_func((GDestroyNotify)execution_free);
    g_autoptr(GError) failure = NULL;
    guint pairs = taker->batch ? pairs_to_start(taker, taker->row->arm_count, most) : 1;
    if (taker->page_cache)
        page_cache_shuffle(taker->page_cache);

    if (run_pairs(taker, pairs, executions, &failure)) {
        pace_add(&taker->pace, pairs, g_timer_elapsed(timer, NULL));
        if (!should_retake(taker, executions) && !enter_pairs(taker, executions, pairs, error))
            return false;
        if (taker->may_slice)
            slice_if_unsteady(taker, executions);
        return true;
    }
    bool narrowed = taker->open_cases;
    if (!(narrowed || taker->batch) || !error_is(failure, ERROR_FAILED)) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    if (narrowed)
        widen(taker, failure);
    else
        retreat(taker, pairs, failure);
    return true;
}

static void show_progress(const PairTaker *taker)
{
    const Pace *pace = &taker->pace;
    double each = pace->seconds / pace->pairs, next = trial_pairs_wanted(open_trial(taker)) * each;
    g_autofree char *soonest = text_duration(next);
    g_autofree char *latest =
        text_duration(CLAMP(pace_left(pace), next, (MOST_PAIRS - taker->pairs) * each));
    g_autofree char *line =
        g_strdup_printf("%s: %u pair%s; %s left to the next look, %s at most", taker->title,
                        taker->pairs, plural(taker->pairs), soonest, latest);
    if (pace->batches == 1)
        log_line("%s", line);
    else
        log_status("%s", line);
}

bool take_pairs(PairTaker *taker, guint most, GError **error)
{
    start_trials(taker);
    while (open_trial(taker) && taker->pairs < most) {
        if (taker->pairs)
            show_progress(taker);
        if (!take_batch(taker, most, error))
            return false;
    }
    return true;
}
