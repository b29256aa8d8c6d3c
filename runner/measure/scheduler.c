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

/* The first runs that a server answers are cold. */
#define FEWEST_ROUNDS 4

/* Of the budget, for the rounds of the first USUAL_PAIRS servers. */
#define ROUNDS_SHARE (1.0 / 3)

#define FOR_EACH_HEAD(head, course)                                                                \
    for (Contender *head = (course)->arms + 1; head < (course)->arms + (course)->arm_count; head++)

/* One trial of each head. */
typedef struct {
    Course *course;
    Plan *plan;
    bool start_up; /* these two as in Circumstances */
    const GPtrArray *accused;
    bool hurried; /* it makes do with few pairs, as if the budget had no room for more */
    bool screens; /* its one pair can only pass untouched cases */
    guint most;   /* pairs */

    guint pairs;
    GStrv open_cases; /* NULL for all */

    /* Under a plan that repeats: each round of the present block, as if it had pairs of its own. */
    Trial *rounds;
    double rounds_began;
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
    plan.circumstances = (Circumstances){attempt->plan->copies > 1 && !attempt->plan->repeats,
                                         attempt->plan->never_waits, attempt->start_up,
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
        g_string_append_printf(line, "; %u processes are %s",
                               (block->plan->repeats ? block : block->company)->instances->len,
                               block->company->begun || !block->plan->driver->turn ? "taking turns"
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
 * on until they add no more doubt than the margin. That does not depend on which side is ahead. */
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
    double portion = fmin((double)block->pairs / USUAL_PAIRS, 1);
    double seconds = pace_elapsed(&course->pace) - attempt->rounds_began +
                     block->pairs * block->arms->len * attempt->plan->serial;
    return runs + block->pairs <= MOST_PAIRS && pace_left(&course->pace) > 0 &&
           seconds < ROUNDS_SHARE * portion * course->pace.budget &&
           (runs < FEWEST_ROUNDS * block->pairs || !trial_is_precise(attempt->rounds, 1 / portion));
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

/* Runs a block of each attempt, in company. With `failed`, they are the same blocks again. */
static GPtrArray *run_blocks(const GPtrArray *company, const GPtrArray *failed, guint favoured,
                             GError **error)
{
    GPtrArray *blocks = g_ptr_array_new_with_free_func(block_free);
    FOR_EACH (Attempt, attempt, company) {
        Course *course = attempt->course;
        GArray *arms = arms_to_run(course);
        const Block *earlier = list_at(failed, blocks->len);
        Block block = {attempt->plan,
                       course->rig,
                       attempt->open_cases,
                       arms,
                       earlier ? earlier->pairs : pairs_to_start(attempt, arms->len),
                       course->coin,
                       favoured,
                       show_progress,
                       wants_another_round,
                       attempt};
        g_ptr_array_add(blocks, g_memdup2(&block, sizeof block));
        pace_share(&course->pace, 1.0 / company->len);
    }
    blocks_run(blocks, error);
    FOR_EACH (Attempt, attempt, company) {
        pace_share(&attempt->course->pace, 0);
        g_clear_pointer(&attempt->rounds, trial_free);
    }
    return blocks;
}

static const Instance *first_failure(const GPtrArray *blocks, guint but)
{
    const Instance *victim = NULL;
    FOR_EACH (const Block, block, blocks)
        victim = victim ? victim : block_failure(block, but);
    return victim;
}

/* A collision does not care about sides. So the blocks are run again with the arm that failed in
 * front, and the plan is to blame only if another arm then fails. A filter of cases is to blame if
 * anything fails twice. */
static bool is_plan_to_blame(const GPtrArray *company, const GPtrArray *failed,
                             const Instance *victim, GError **error)
{
    const Attempt *first = company->pdata[0];
    bool filtered = first->plan->filters && first->open_cases;
    bool simple = first->plan->driver == first->course->plain.driver && !filtered;
    if (victim->collided || simple || !error_is(victim->failure, ERROR_FAILED))
        return victim->collided;
    log_line("%s: trying that again, to see whether it was one side's fault: %s",
             first->course->title, victim->failure->message);
    g_autoptr(GPtrArray) again = run_blocks(company, failed, victim->arm, error);
    return first_failure(again, filtered ? NO_ARM : victim->arm);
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

/* A failure that is not the plan's ends its own row, and the others take their block again. */
static void take_block(const GPtrArray *company)
{
    g_autofree double *began = g_new(double, company->len);
    for (guint i = 0; i < company->len; i++)
        began[i] = pace_elapsed(&((Attempt *)company->pdata[i])->course->pace);
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) blocks = run_blocks(company, NULL, NO_ARM, &error);
    const Instance *victim = error ? NULL : first_failure(blocks, NO_ARM);
    bool collided = victim && is_plan_to_blame(company, blocks, victim, &error);
    for (guint i = 0; i < company->len; i++) {
        Attempt *attempt = company->pdata[i];
        Course *course = attempt->course;
        const Block *block = blocks->pdata[i];
        const Instance *own = block_failure(block, NO_ARM);
        if (error || (own && !collided))
            course->failure = g_error_copy(error ? error : own->failure);
        else if (collided)
            fall_back(attempt, victim->failure);
        if (error || victim)
            continue;
        pace_add(&course->pace, block->pairs, pace_elapsed(&course->pace) - began[i]);
        if (!should_retake(course, block))
            enter_block(attempt, block, &course->failure);
    }
}

static bool is_open(const Attempt *attempt)
{
    return !attempt->course->failure && open_trial(attempt->course) &&
           attempt->pairs < attempt->most;
}

static bool can_join(const Attempt *attempt, const Attempt *first)
{
    g_autoptr(GArray) ours = arms_to_run(attempt->course), theirs = arms_to_run(first->course);
    return attempt->plan->driver == first->plan->driver && ours->len == theirs->len &&
           memcmp(ours->data, theirs->data, ours->len * sizeof(guint)) == 0;
}

/* The first attempt that is open, and those that fit beside it. */
static GPtrArray *next_company(Attempt *attempts, guint count)
{
    GPtrArray *company = g_ptr_array_new();
    double taken = 0;
    for (Attempt *attempt = attempts; attempt < attempts + count; attempt++) {
        if (!is_open(attempt))
            continue;
        double share = attempt->plan->share * pairs_to_start(attempt, attempt->course->arm_count);
        if (!company->len || (taken + share <= 1 && can_join(attempt, company->pdata[0]))) {
            g_ptr_array_add(company, attempt);
            taken += share;
        }
    }
    return company;
}

/* Goes on until each trial is finished or has the most pairs, and leaves the trials to be ended. */
static void take_blocks(Attempt *attempts, guint count)
{
    for (guint i = 0; i < count; i++)
        begin_trials(&attempts[i]);
    for (bool open = true; open;) {
        g_autoptr(GPtrArray) company = next_company(attempts, count);
        if ((open = company->len))
            take_block(company);
    }
    for (guint i = 0; i < count; i++)
        g_clear_pointer(&attempts[i].open_cases, g_strfreev);
}

/* A trial that is cancelled still gives what it has. */
static void run_trials(Attempt *attempts, guint count)
{
    take_blocks(attempts, count);
    for (guint i = 0; i < count; i++) {
        const GError *failure = attempts[i].course->failure;
        if (!failure || error_is(failure, ERROR_CANCELLED))
            end_trials(&attempts[i]);
    }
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
static bool has_faded(Attempt attempt)
{
    attempt.most = 1;
    take_blocks(&attempt, 1);
    if (attempt.course->failure)
        return false;
    g_autoptr(GPtrArray) fresh = trial_take_metrics(attempt.course->arms[SIDE_HEAD].trial);
    FOR_EACH (const Metric, metric, attempt.accused) {
        const Metric *again = metrics_find(fresh, metric->id);
        if (again && metric_worsening(again) < metric_worsening(metric) / 2)
            return true;
    }
    return false;
}

static void rule_out_tuning_luck(Attempt attempt)
{
    Course *course = attempt.course;
    for (int try = 0; course->retune && !course->failure && try < MOST_RETUNINGS; try++) {
        g_autoptr(GPtrArray) accused = regressions_of(&attempt);
        bool retuned = false;
        pace_share(&course->pace, 1);
        bool going = accused->len && course->retune(course->rig, &retuned, &course->failure);
        pace_share(&course->pace, 0);
        if (!going || !retuned)
            return;
        attempt.accused = accused;
        if (has_faded(attempt)) {
            run_trials(&attempt, 1);
            course->acquitted = true;
        }
    }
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

static void add_passed(GPtrArray **metrics, GPtrArray **passed)
{
    if (*metrics && *passed)
        g_ptr_array_extend_and_steal(*metrics, g_steal_pointer(passed));
}

bool course_screen(Course *course, const Readings *base, const Readings *head, GError **error)
{
    Contender *arm = &course->arms[SIDE_HEAD];
    g_autoptr(Trial) screen = trial_for(&(Attempt){course, &course->plain}, arm);
    if (!trial_add(screen, base, head, SIDE_BASE, error))
        return false;
    GPtrArray *passed = trial_screen(screen, &course->finished);
    add_passed(&passed, &course->passed);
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
    return true;
}

/* Among hundreds of short cases, some are 5% off in any one pair. */
static bool deserves_second_screen(const Course *course)
{
    FOR_EACH_TEXT (name, course->open_cases) {
        if (!g_hash_table_contains(course->untouched, name))
            return false;
    }
    return course->open_cases;
}

static void measure_start_up(Course *course)
{
    Role owed = course->failure ? ROLE_SHOWN : start_up_owed(course);
    if (owed == ROLE_SHOWN)
        return;
    log_line("%s: start-up %s; measuring that one process at a time", course->title,
             owed == ROLE_TOTAL ? "is gated" : "looks slower");
    Attempt attempt = {course, &course->plain, true, .hurried = owed == ROLE_PART,
                       .most = MOST_PAIRS};
    run_trials(&attempt, 1);
    rule_out_tuning_luck(attempt);
}

void courses_run(GPtrArray *courses)
{
    g_autofree Attempt *attempts = g_new(Attempt, courses->len);
    guint count = 0;
    FOR_EACH (Course, course, courses) {
        pace_share(&course->pace, 0);
        if (!course->finished && deserves_second_screen(course))
            attempts[count++] = (Attempt){course, &course->plan, .screens = true, .most = 1};
    }
    take_blocks(attempts, count);

    count = 0;
    FOR_EACH (Course, course, courses) {
        if (!course->finished && !course->failure)
            attempts[count++] = (Attempt){course, &course->plan, .most = MOST_PAIRS};
    }
    run_trials(attempts, count);
    for (guint i = 0; i < count; i++) {
        Course *course = attempts[i].course;
        rule_out_tuning_luck(attempts[i]);
        measure_start_up(course);
        add_passed(&course->arms[SIDE_HEAD].metrics, &course->passed);
    }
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
    g_clear_error(&course->failure);
    g_clear_error(&course->unworkable);
    g_free(course->endured);
    g_strfreev(course->open_cases);
    g_clear_pointer(&course->passed, g_ptr_array_unref);
}
