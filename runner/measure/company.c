#include "runner/measure/company.h"

#include "util/list.h"
#include "util/log.h"

#define MOST_RETAKES 5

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
        Block *block = attempt_block(attempt);
        const Block *earlier = list_at(failed, blocks->len);
        block->pairs = earlier ? earlier->pairs : block->pairs;
        block->favoured = favoured;
        g_ptr_array_add(blocks, block);
        pace_share(&attempt->course->pace, 1.0 / company->len);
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
            attempt_fall_back(attempt, victim->failure);
        if (error || victim)
            continue;
        pace_add(&course->pace, block->pairs, pace_elapsed(&course->pace) - began[i]);
        if (!should_retake(course, block))
            attempt_enter(attempt, block, &course->failure);
    }
}

static bool can_join(const Attempt *attempt, const Attempt *first)
{
    g_autoptr(GArray) ours = course_arms(attempt->course), theirs = course_arms(first->course);
    return attempt->plan->driver == first->plan->driver && ours->len == theirs->len &&
           memcmp(ours->data, theirs->data, ours->len * sizeof(guint)) == 0;
}

/* The first attempt that is open, and those that fit beside it. */
static GPtrArray *next_company(Attempt *attempts, guint count)
{
    GPtrArray *company = g_ptr_array_new();
    double taken = 0;
    for (Attempt *attempt = attempts; attempt < attempts + count; attempt++) {
        if (!attempt_is_open(attempt))
            continue;
        double share = attempt->plan->share * attempt_pairs(attempt, attempt->course->arm_count);
        if (!company->len || (taken + share <= 1 && can_join(attempt, company->pdata[0]))) {
            g_ptr_array_add(company, attempt);
            taken += share;
        }
    }
    return company;
}

void attempts_take(Attempt *attempts, guint count)
{
    for (guint i = 0; i < count; i++)
        attempt_begin(&attempts[i]);
    for (bool open = true; open;) {
        g_autoptr(GPtrArray) company = next_company(attempts, count);
        if ((open = company->len))
            take_block(company);
    }
    for (guint i = 0; i < count; i++)
        g_clear_pointer(&attempts[i].open_cases, g_strfreev);
}

void attempts_run(Attempt *attempts, guint count)
{
    attempts_take(attempts, count);
    for (guint i = 0; i < count; i++) {
        const GError *failure = attempts[i].course->failure;
        if (!failure || error_is(failure, ERROR_CANCELLED))
            attempt_end(&attempts[i]);
    }
}
