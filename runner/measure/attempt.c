#include "runner/measure/attempt.h"

#include "gate/kernels/passes.h"
#include "gate/model/cases.h"
#include "gate/verdict/statistics.h"
#include "util/list.h"
#include "util/log.h"
#include "util/text.h"

#include <math.h>

/* The first runs that a server answers are cold. */
#define FEWEST_ROUNDS 4

/* This share of the rounds has to meet the margin, which leaves room for the servers' luck. */
#define SURER 0.6

/* Of the budget, for the rounds of the first USUAL_PAIRS servers. */
#define ROUNDS_SHARE (1.0 / 3)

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

/* Rounds end when head looks no slower, so only the first ones give an estimate without bias. */
static void estimate_from_first_rounds(GPtrArray *metrics, const GPtrArray *first_rounds)
{
    g_autoptr(GHashTable) by_id = metrics_index(first_rounds);
    FOR_EACH (Metric, metric, metrics) {
        const Metric *early = g_hash_table_lookup(by_id, metric->id);
        if (early && !metric_moved(metric))
            metric->unbiased = early->change;
    }
}

void attempt_end(Attempt *attempt)
{
    if (!attempt->pairs || attempt->screens)
        return;
    FOR_EACH_HEAD (head, attempt->course) {
        head->pairs = attempt->start_up ? head->pairs : trial_pairs(head->trial);
        GPtrArray *fresh = trial_take_metrics(head->trial);
        estimate_from_first_rounds(fresh, head->first_rounds);
        update_metrics(&head->metrics, fresh, attempt->start_up);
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
    plan.circumstances = (Circumstances){
        .crowded = attempt->plan->copies > 1 && !attempt->plan->repeats,
        .servers_crowded = attempt->plan->repeats,
        .never_waits = attempt->plan->never_waits,
        .start_up = attempt->start_up,
        .accused = attempt->accused,
        .untouched = attempt->course->untouched,
    };
    return trial_new(&plan);
}

void attempt_begin(Attempt *attempt)
{
    FOR_EACH_HEAD (head, attempt->course) {
        g_clear_pointer(&head->trial, trial_free);
        g_clear_pointer(&head->first_rounds, g_ptr_array_unref);
        head->trial = trial_for(attempt, head);
    }
    attempt->pairs = 0;
    attempt->course->pace.outdated = true;
    set_open_cases(attempt, NULL);
}

/* The first trial that is not finished, or NULL. */
static const Trial *open_trial(const Course *course)
{
    FOR_EACH_HEAD (head, course) {
        if (!trial_finished(head->trial))
            return head->trial;
    }
    return NULL;
}

static void show_progress(const Block *block)
{
    const Attempt *attempt = block->company->listener;
    const Course *course = attempt->course;
    const Pace *pace = &course->pace;
    double each = pace->pairs ? pace->seconds / pace->pairs : NAN;
    double next = trial_pairs_wanted(open_trial(course)) * each;
    g_autofree char *left = text_duration(
        fmax(fmin(fmax(pace_left(pace), next), (MOST_PAIRS - attempt->pairs) * each), 0));
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "%s: %u pair%s; %s left at most", course->title, attempt->pairs,
                    plural(attempt->pairs), left);
    bool repeats = block->plan->repeats;
    if (block->plan->driver->advance)
        g_string_append_printf(
            line, "; %u %s are %s", (repeats ? block : block->company)->instances->len,
            repeats ? "servers" : "processes",
            block->company->begun || !block->plan->driver->turn ? "taking turns" : "starting");
    if (attempt->rounds)
        g_string_append_printf(line, ", in round %u",
                               trial_pairs(attempt->rounds) / block->pairs + 1);
    log_status("%s", line->str);
}

GArray *course_arms(const Course *course)
{
    GArray *arms = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint arm = 0; arm < course->arm_count; arm++) {
        if (!course->arms[arm].absent && (arm == 0 || !trial_finished(course->arms[arm].trial)))
            g_array_append_val(arms, arm);
    }
    return arms;
}

guint attempt_pairs(const Attempt *attempt, guint arms)
{
    const Course *course = attempt->course;
    guint copies = attempt->plan->copies;
    double left = course->pace.budget - pace_elapsed(&course->pace);
    guint needed = attempt->pairs ? trial_pairs_wanted(open_trial(course)) : STUDENT_FEWEST;
    bool affordable = copies * arms * attempt->plan->serial < left;
    return CLAMP(affordable ? copies : MIN(needed, copies), 1, attempt->most - attempt->pairs);
}

/* The instances of one pair that belong to base and to one head. Either may be NULL. */
typedef struct {
    const Instance *base, *head;
    Side first;
} Couple;

static Couple couple_at(const Block *block, guint pair, guint arm)
{
    Couple couple = {.first = SIDE_HEAD};
    for (guint i = 0; i < block->arms->len; i++) {
        const Instance *instance = block->instances->pdata[pair * block->arms->len + i];
        couple.first = instance->arm == 0 && !couple.head ? SIDE_BASE : couple.first;
        couple.base = instance->arm == 0 ? instance : couple.base;
        couple.head = instance->arm == arm ? instance : couple.head;
    }
    return couple;
}

/* More rounds make a server's value surer, but only more servers even out their luck. So rounds go
 * on until the outcome is plain, or until they add less doubt than the margin. */
static bool wants_another_round(const Block *block)
{
    Attempt *attempt = block->listener;
    Course *course = attempt->course;
    guint arm = g_array_index(block->arms, guint, 1);
    if (!attempt->rounds) {
        attempt->rounds = trial_for(attempt, &course->arms[arm]);
        attempt->rounds_began = pace_elapsed(&course->pace);
    }
    for (guint pair = 0; pair < block->pairs; pair++) {
        Couple couple = couple_at(block, pair, arm);
        if (couple.base->failure || couple.head->failure ||
            !trial_add(attempt->rounds, couple.base->latest, couple.head->latest, SIDE_BASE, NULL))
            return false;
    }
    guint runs = trial_pairs(attempt->rounds);
    if (runs == FEWEST_ROUNDS * block->pairs && !course->arms[arm].first_rounds)
        course->arms[arm].first_rounds = trial_glance(attempt->rounds);
    double portion = fmin((double)block->pairs / USUAL_PAIRS, 1);
    double seconds = pace_elapsed(&course->pace) - attempt->rounds_began +
                     block->pairs * block->arms->len * attempt->plan->serial;
    return runs + block->pairs <= MOST_PAIRS && pace_left(&course->pace) > 0 &&
           seconds < ROUNDS_SHARE * portion * course->pace.budget &&
           (runs < FEWEST_ROUNDS * block->pairs ||
            !trial_has_enough_rounds(attempt->rounds, block->pairs, SURER / portion));
}

void metrics_add_passed(GPtrArray **metrics, GPtrArray **passed)
{
    if (*metrics && *passed)
        g_ptr_array_extend_and_steal(*metrics, g_steal_pointer(passed));
}

static bool has_touched_case(const Course *course, const Readings *readings)
{
    FOR_EACH (const Reading, reading, readings) {
        if (reading->case_name && !g_hash_table_contains(course->untouched, reading->case_name))
            return true;
    }
    return false;
}

bool course_screen(Course *course, const Readings *base, const Readings *head, GError **error)
{
    Contender *arm = &course->arms[SIDE_HEAD];
    g_autoptr(Trial) screen = trial_for(&(Attempt){course, &course->plain}, arm);
    if (!trial_add(screen, base, head, SIDE_BASE, error))
        return false;
    GPtrArray *passed = trial_screen(screen, &course->finished);
    metrics_add_passed(&passed, &course->passed);
    course->passed = passed;
    GStrv open = trial_open_cases(screen);
    if (open) {
        g_strfreev(course->open_cases);
        course->open_cases = open;
    }
    if (course->finished) {
        arm->metrics = g_steal_pointer(&course->passed);
        arm->pairs = 1;
    }
    course->screens_again = !course->screens_again && course->plan.narrows &&
                            !has_touched_case(course, base) && !has_touched_case(course, head);
    if (!course->finished && !course->open_cases && !course->screens_again)
        log_line("%s: measuring untouched work too, since a time or peak memory is in doubt",
                 course->title);
    return true;
}

static bool enter_pair(const Attempt *attempt, guint arm, Couple couple, GError **error)
{
    Readings *base = couple.base ? couple.base->readings : NULL;
    Readings *head = couple.head ? couple.head->readings : NULL;
    bool rivals = attempt->course->trial.rivals;
    if (base && head)
        cases_align(rivals ? head : base, rivals ? base : head, rivals);
    if (attempt->screens)
        return course_screen(attempt->course, base, head, error);
    if (base && head && attempt->plan->driver->series)
        passes_match(base, head);
    return trial_add(attempt->course->arms[arm].trial, base, head, couple.first, error);
}

bool attempt_enter(Attempt *attempt, const Block *block, GError **error)
{
    Course *course = attempt->course;
    attempt->pairs += block->pairs;
    Room room = pace_room(&course->pace, attempt->pairs);
    const Plan *plan = attempt->plan;
    if (plan->copies > 1 || plan->costly || attempt->start_up) /* more would double the time */
        room.ample = 0;
    room.costly = plan->costly;
    if (attempt->hurried)
        room.budget = MIN(room.budget, USUAL_PAIRS - 1);

    FOR_EACH_HEAD (head, course) {
        if (trial_finished(head->trial))
            continue;
        guint arm = head - course->arms;
        for (guint pair = 0; pair < block->pairs; pair++) {
            if (!enter_pair(attempt, arm, couple_at(block, pair, arm), error))
                return false;
        }
        if (!attempt->screens && !trial_look(head->trial, room, error))
            return false;
    }
    if (attempt->plan->narrows)
        set_open_cases(attempt, trial_open_cases(course->arms[SIDE_HEAD].trial));
    return true;
}

void attempt_fall_back(Attempt *attempt, const GError *cause)
{
    Course *course = attempt->course;
    bool restart = attempt->plan->driver != course->plain.driver;
    course->unworkable = g_error_copy(cause);
    course->filter_failed = attempt->plan->filters && attempt->open_cases;
    log_line("%s: going on with one process at a time", course->title);
    if (restart)
        attempt_end(attempt);
    *attempt->plan = course->plain;
    set_open_cases(attempt, NULL);
    if (restart)
        attempt_begin(attempt);
}

bool attempt_is_open(const Attempt *attempt)
{
    return !attempt->course->failure && open_trial(attempt->course) &&
           attempt->pairs < attempt->most;
}

Block *attempt_block(Attempt *attempt)
{
    Course *course = attempt->course;
    GArray *arms = course_arms(course);
    Block block = {attempt->plan,
                   course->rig,
                   attempt->open_cases,
                   arms,
                   attempt_pairs(attempt, arms->len),
                   course->coin,
                   NO_ARM,
                   show_progress,
                   wants_another_round,
                   attempt};
    return g_memdup2(&block, sizeof block);
}

void course_clear(Course *course)
{
    FOR_EACH_HEAD (head, course) {
        g_clear_pointer(&head->trial, trial_free);
        g_clear_pointer(&head->first_rounds, g_ptr_array_unref);
        g_clear_pointer(&head->metrics, g_ptr_array_unref);
    }
    g_free(course->arms);
    g_rand_free(course->coin);
    g_clear_error(&course->failure);
    g_clear_error(&course->unworkable);
    g_free(course->endured);
    g_strfreev(course->open_cases);
    g_clear_pointer(&course->passed, g_ptr_array_unref);
}
