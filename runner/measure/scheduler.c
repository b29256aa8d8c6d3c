#include "runner/measure/scheduler.h"

#include "gate/kernels/passes.h"
#include "gate/model/cases.h"
#include "gate/verdict/statistics.h"
#include "util/list.h"
#include "util/log.h"
#include "util/text.h"

#include <math.h>

#define MOST_RETAKES 5

/* A pick that is slow one time in three is then slow every time in 1 gate of 243. */
#define MOST_RETUNINGS 4

#define FOR_EACH_HEAD(head, course)                                                                \
    for (Contender *head = (course)->arms + 1; head < (course)->arms + (course)->arm_count; head++)

/* One trial of each head. */
typedef struct {
    Course *course;
    Plan *plan;
    bool start_up; /* these two as in Circumstances */
    const GPtrArray *accused;
    bool hurried; /* it makes do with few pairs, as if the budget had no room for more */
    guint most;   /* pairs */

    guint pairs;
    GStrv open_cases; /* NULL for all */
} Attempt;

/* A regression gives way only to a verdict, or to an interval that rules its own out. */
static bool still_stands(const Metric *earlier, const Metric *later)
{
    if (earlier->verdict != VERDICT_REGRESSION || !metric_fails(earlier))
        return false;
    if (!later || !later->gated)
        return true;
    bool refuted =
        earlier->better == BETTER_HIGHER ? later->low > earlier->high : later->high < earlier->low;
    return later->verdict == VERDICT_INCONCLUSIVE && !refuted;
}

/* Takes over `fresh`. */
static void update_metrics(GPtrArray **metrics, GPtrArray *fresh, bool start_up)
{
    g_autoptr(GHashTable) by_id = metrics_index(fresh);
    FOR_EACH (Metric, earlier, *metrics) {
        Metric *later = g_hash_table_lookup(by_id, earlier->id);
        bool stands = still_stands(earlier, later);
        if (later && !stands && start_up && metric_includes_start_up(earlier)) {
            record_assign(&metric_type, earlier, later);
        } else if (stands && !start_up) {
            g_hash_table_remove(by_id, earlier->id);
            record_assign(&metric_type, later ? later : record_append(fresh, &metric_type),
                          earlier);
        }
    }
    g_autoptr(GPtrArray) replaced = start_up ? fresh : *metrics;
    *metrics = start_up ? *metrics : fresh;
}

static void end_trials(Attempt *attempt)
{
    if (!attempt->pairs)
        return;
    FOR_EACH_HEAD(head, attempt->course)
    {
        head->pairs = attempt->start_up ? head->pairs : trial_pairs(head->trial);
        update_metrics(&head->metrics, trial_take_metrics(head->trial), attempt->start_up);
    }
}

/* Takes over `cases`. Fewer or more of them change the time that a pair takes. */
static void set_open_cases(Attempt *attempt, GStrv cases)
{
    g_auto(GStrv) before = attempt->open_cases;
    attempt->open_cases = cases ? cases : g_strdupv(attempt->course->open_cases);
    attempt->course->pace.outdated |=
        (before ? g_strv_length(before) : 0) !=
        (attempt->open_cases ? g_strv_length(attempt->open_cases) : 0);
}

static Trial *trial_for(const Attempt *attempt, Contender *head)
{
    TrialPlan plan = attempt->course->trial;
    plan.account = &head->account;
    plan.closes_cases = attempt->plan->narrows;
    plan.series = attempt->plan->driver->series;
    plan.circumstances =
        (Circumstances){attempt->plan->copies > 1, attempt->plan->never_waits, attempt->start_up,
                        attempt->accused, attempt->course->untouched};
    return trial_new(&plan);
}

static void begin_trials(Attempt *attempt)
{
    FOR_EACH_HEAD(head, attempt->course)
    {
        g_clear_pointer(&head->trial, trial_free);
        head->trial = trial_for(attempt, head);
    }
    attempt->pairs = 0;
    attempt->course->pace.outdated = true;
    set_open_cases(attempt, NULL);
}

/* The first trial that is not finished, or NULL. */
static const Trial *open_trial(const Course *course)
{
    FOR_EACH_HEAD(head, course)
    {
        if (!trial_finished(head->trial))
            return head->trial;
    }
    return NULL;
}

static void show_progress(const Block *block)
{
    const Attempt *attempt = block->listener;
    const Course *course = attempt->course;
    const Pace *pace = &course->pace;
    double each = pace->pairs ? pace->seconds / pace->pairs : NAN;
    double next = trial_pairs_wanted(open_trial(course)) * each;
    g_autofree char *left = text_duration(
        fmax(fmin(fmax(pace_left(pace), next), (MOST_PAIRS - attempt->pairs) * each), 0));
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "%s: %u pair%s; %s left at most", course->title, attempt->pairs,
                    plural(attempt->pairs), left);
    if (block->plan->driver->series)
        g_string_append_printf(line, "; %u processes are %s", block->instances->len,
                               block->begun || !block->plan->driver->turn ? "taking turns"
                                                                          : "starting");
    log_status("%s", line->str);
}

static GArray *arms_to_run(const Course *course)
{
    GArray *arms = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint arm = 0; arm < course->arm_count; arm++) {
        if (!course->arms[arm].absent && (arm == 0 || !trial_finished(course->arms[arm].trial)))
            g_array_append_val(arms, arm);
    }
    return arms;
}

/* As many as the plan allows, unless their work would not fit the time that is left. */
static guint pairs_to_start(const Attempt *attempt, guint arms)
{
    const Course *course = attempt->course;
    guint copies = attempt->plan->copies;
    double left = course->pace.budget - pace_elapsed(&course->pace);
    guint needed = attempt->pairs ? trial_pairs_wanted(open_trial(course)) : STUDENT_FEWEST;
    bool affordable = copies * arms * attempt->plan->serial < left;
    return CLAMP(affordable ? copies : MIN(needed, copies), 1, attempt->most - attempt->pairs);
}

static bool enter_pair(const Attempt *attempt, guint arm, Instance *const *pair, guint arms,
                       GError **error)
{
    Readings *base = NULL, *head = NULL;
    Side first = SIDE_HEAD;
    for (guint i = 0; i < arms; i++) {
        first = pair[i]->arm == 0 && !head ? SIDE_BASE : first;
        base = pair[i]->arm == 0 ? pair[i]->readings : base;
        head = pair[i]->arm == arm ? pair[i]->readings : head;
    }
    bool rivals = attempt->course->trial.rivals;
    if (base && head)
        cases_align(rivals ? head : base, rivals ? base : head, rivals);
    if (base && head && attempt->plan->driver->series)
        passes_match(base, head);
    return trial_add(attempt->course->arms[arm].trial, base, head, first, error);
}

static bool enter_block(Attempt *attempt, const Block *block, GError **error)
{
    Course *course = attempt->course;
    attempt->pairs += block->pairs;
    Room room = pace_room(&course->pace, attempt->pairs);
    if (attempt->plan->copies > 1 || attempt->plan->costly ||
        attempt->start_up) /* more would double most rows' time */
        room.ample = 0;
    room.costly = attempt->plan->costly &&
                  attempt->plan->copies <
                      looks_first_to_fail(account_offer(&course->arms[SIDE_HEAD].account));
    if (attempt->hurried)
        room.budget = MIN(room.budget, USUAL_PAIRS - 1);

    FOR_EACH_HEAD(head, course)
    {
        if (trial_finished(head->trial))
            continue;
        for (guint at = 0; at < block->instances->len; at += block->arms->len) {
            if (!enter_pair(attempt, head - course->arms, (Instance **)block->instances->pdata + at,
                            block->arms->len, error))
                return false;
        }
        if (!trial_look(head->trial, room, error))
            return false;
    }
    if (attempt->plan->narrows)
        set_open_cases(attempt, trial_open_cases(course->arms[SIDE_HEAD].trial));
    return true;
}

static bool should_retake(Course *course, const Block *block)
{
    const char *disturbance = NULL;
    FOR_EACH (const Instance, instance, block->instances)
        disturbance = disturbance ? disturbance : instance->disturbance;
    if (!disturbance)
        return false;
    if (course->retaken < MOST_RETAKES && pace_elapsed(&course->pace) < course->pace.budget) {
        course->retaken++;
        log_line("%s: retaking a pair: %s", course->title, disturbance);
        return true;
    }
    course->endured = course->endured ? course->endured : g_strdup(disturbance);
    return false;
}

/* A collision does not care about sides. So the block is run again with the arm that failed in
 * front, and the plan is to blame only if another arm then fails. A filter of cases is to blame if
 * anything fails twice. */
static bool blame_plan(const Block *failed, const Instance *victim, GError **error)
{
    bool filtered = failed->plan->filters && failed->open_cases;
    bool simple = !failed->plan->driver->series && !filtered;
    if (simple || !error_is(victim->failure, ERROR_FAILED))
        return fail_with(error, victim->failure->code, "%s", victim->failure->message);
    g_auto(Block) again = *failed;
    again.instances = NULL;
    again.begun = false;
    again.favoured = victim->arm;
    log_line("%s: trying that again, to see whether it was one side's fault: %s",
             ((const Attempt *)failed->listener)->course->title, victim->failure->message);
    if (!block_run(&again, error))
        return false;
    return block_failure(&again, filtered ? NO_ARM : victim->arm) ||
           fail(error, "%s", victim->failure->message);
}

/* Times that were taken in another way are not those of a lone process, so the trials start anew.
 */
static void fall_back(Attempt *attempt, const GError *cause)
{
    Course *course = attempt->course;
    bool restart = attempt->plan->driver != course->plain.driver;
    course->unworkable = g_error_copy(cause);
    course->filter_failed = attempt->plan->filters && attempt->open_cases;
    log_line("%s: going on with one process at a time", course->title);
    if (restart)
        end_trials(attempt);
    *attempt->plan = course->plain;
    set_open_cases(attempt, NULL);
    if (restart)
        begin_trials(attempt);
}

static bool take_block(Attempt *attempt, GError **error)
{
    Course *course = attempt->course;
    g_autoptr(GArray) arms = arms_to_run(course);
    g_auto(Block) block = {
        attempt->plan, course->rig, attempt->open_cases, arms,   pairs_to_start(attempt, arms->len),
        course->coin,  NO_ARM,      show_progress,       attempt};
    double began = course->pace.clock();
    if (!block_run(&block, error))
        return false;
    const Instance *victim = block_failure(&block, NO_ARM);
    if (victim && !blame_plan(&block, victim, error))
        return false;
    if (victim) {
        fall_back(attempt, victim->failure);
        return true;
    }
    pace_add(&course->pace, block.pairs, course->pace.clock() - began);
    return should_retake(course, &block) || enter_block(attempt, &block, error);
}

/* Goes on until each trial is finished or has the most pairs, and leaves the trials to be ended. */
static bool take_blocks(Attempt *attempt, GError **error)
{
    begin_trials(attempt);
    bool taken = true;
    while (taken && open_trial(attempt->course) && attempt->pairs < attempt->most)
        taken = take_block(attempt, error);
    g_clear_pointer(&attempt->open_cases, g_strfreev);
    return taken;
}

/* A trial that is cancelled still gives what it has. */
static bool run_trials(Attempt *attempt, GError **error)
{
    g_autoptr(GError) failure = NULL;
    attempt->most = MOST_PAIRS;
    bool taken = take_blocks(attempt, &failure);
    if (taken || error_is(failure, ERROR_CANCELLED))
        end_trials(attempt);
    if (!taken)
        g_propagate_error(error, g_steal_pointer(&failure));
    return taken;
}

/* Copies of the regressions that the attempt is about. */
static GPtrArray *regressions_of(const Attempt *attempt)
{
    GPtrArray *found = record_list_new();
    FOR_EACH (const Metric, metric, attempt->course->arms[SIDE_HEAD].metrics) {
        if (metric->gated && metric->verdict == VERDICT_REGRESSION &&
            (!attempt->start_up || metric_includes_start_up(metric)))
            g_ptr_array_add(found, record_copy(metric));
    }
    return found;
}

/* Whether one fresh pair shows less than half of some regression. */
static bool glance(Attempt attempt, const GPtrArray *accused, bool *faded, GError **error)
{
    attempt.most = 1;
    if (!take_blocks(&attempt, error))
        return false;
    g_autoptr(GPtrArray) fresh = trial_take_metrics(attempt.course->arms[SIDE_HEAD].trial);
    FOR_EACH (const Metric, metric, accused) {
        const Metric *again = metrics_find(fresh, metric->id);
        *faded |= again && metric_worsening(again) < metric_worsening(metric) / 2;
    }
    return true;
}

static bool rule_out_tuning_luck(Attempt attempt, GError **error)
{
    Course *course = attempt.course;
    for (int try = 0; course->retune && try < MOST_RETUNINGS; try++) {
        g_autoptr(GPtrArray) accused = regressions_of(&attempt);
        bool retuned = false, faded = false;
        if (!accused->len)
            return true;
        if (!course->retune(course->rig, &retuned, error))
            return false;
        if (!retuned)
            return true;
        attempt.accused = accused;
        if (!glance(attempt, accused, &faded, error) || (faded && !run_trials(&attempt, error)))
            return false;
        course->acquitted |= faded;
    }
    return true;
}

static bool judge(Attempt attempt, GError **error)
{
    return run_trials(&attempt, error) && rule_out_tuning_luck(attempt, error);
}

/* The role in which start-up has to be measured again: always if it is a total, and as a part only
 * if it looks slower and nothing fails. */
static Role start_up_owed(const Course *course)
{
    Role owed = ROLE_SHOWN;
    FOR_EACH_HEAD(head, course)
    {
        bool worse = false, failed = false;
        FOR_EACH (const Metric, metric, head->metrics) {
            owed = metric->deferred == ROLE_TOTAL ? ROLE_TOTAL : owed;
            worse |= metric->deferred == ROLE_PART && metric_worsening(metric) >= metric->threshold;
            failed |= metric_fails(metric);
        }
        owed = worse && !failed ? MIN(owed, ROLE_PART) : owed;
    }
    return owed;
}

bool course_screen(Course *course, const Readings *base, const Readings *head, GError **error)
{
    Contender *arm = &course->arms[SIDE_HEAD];
    g_autoptr(Trial) screen = trial_for(&(Attempt){course, &course->plain}, arm);
    if (!trial_add(screen, base, head, SIDE_BASE, error))
        return false;
    course->passed = trial_screen(screen, &course->finished);
    course->open_cases = trial_open_cases(screen);
    if (course->finished) {
        arm->metrics = g_steal_pointer(&course->passed);
        arm->pairs = 1;
    }
    return true;
}

static bool run_all_trials(Course *course, GError **error)
{
    if (!judge((Attempt){course, &course->plan}, error))
        return false;
    Role owed = start_up_owed(course);
    if (owed == ROLE_SHOWN)
        return true;
    log_line("%s: start-up %s; measuring that one process at a time", course->title,
             owed == ROLE_TOTAL ? "is gated" : "looks slower");
    return judge((Attempt){course, &course->plain, true, .hurried = owed == ROLE_PART}, error);
}

bool course_run(Course *course, GError **error)
{
    bool ran = run_all_trials(course, error);
    GPtrArray *metrics = course->arms[SIDE_HEAD].metrics;
    if (metrics && course->passed)
        g_ptr_array_extend_and_steal(metrics, g_steal_pointer(&course->passed));
    return ran;
}

void course_clear(Course *course)
{
    FOR_EACH_HEAD(head, course)
    {
        g_clear_pointer(&head->trial, trial_free);
        g_clear_pointer(&head->metrics, g_ptr_array_unref);
    }
    g_free(course->arms);
    g_rand_free(course->coin);
    g_clear_error(&course->unworkable);
    g_free(course->endured);
    g_strfreev(course->open_cases);
    g_clear_pointer(&course->passed, g_ptr_array_unref);
}
