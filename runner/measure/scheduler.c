#include "runner/measure/scheduler.h"

#include "runner/measure/company.h"
#include "util/list.h"
#include "util/log.h"

/* A pick that is slow one time in three is then slow every time in 1 gate of 243. */
#define MOST_RETUNINGS 4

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
    attempts_take(&attempt, 1);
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
            attempts_run(&attempt, 1);
            course->acquitted = true;
        }
    }
}

/* The role in which start-up has to be measured again: always if it is a total, and as a part only
 * if it looks slower and nothing fails for good. */
static Role start_up_owed(const Course *course)
{
    Role owed = ROLE_SHOWN;
    FOR_EACH_HEAD (head, course) {
        bool worse = false, failed = false;
        FOR_EACH (const Metric, metric, head->metrics) {
            owed = metric->deferred == ROLE_TOTAL ? ROLE_TOTAL : owed;
            worse |= metric->deferred == ROLE_PART && metric_worsening(metric) >= metric->threshold;
            failed |= metric_fails(metric) && !course->trial.pardonable;
        }
        owed = worse && !failed ? MIN(owed, ROLE_PART) : owed;
    }
    return owed;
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
    attempts_run(&attempt, 1);
    rule_out_tuning_luck(attempt);
}

/* One attempt at each course, so that second screens share their waiting with the others' pairs. */
static void attempt_each(GPtrArray *courses)
{
    g_autofree Attempt *attempts = g_new(Attempt, courses->len);
    guint count = 0;
    FOR_EACH (Course, course, courses) {
        pace_share(&course->pace, 0);
        if (course->finished || course->failure)
            continue;
        bool screens = course->screens_again;
        if (screens) {
            g_autofree char *names = strv_summary(course->open_cases, 2);
            log_line("%s: one more pair, for %s", course->title,
                     course->open_cases ? names : "its peak memory");
        }
        attempts[count++] =
            (Attempt){course, &course->plan, .screens = screens, .most = screens ? 1 : MOST_PAIRS};
    }
    attempts_run(attempts, count);
    for (guint i = 0; i < count; i++) {
        Course *course = attempts[i].course;
        if (attempts[i].screens)
            continue;
        rule_out_tuning_luck(attempts[i]);
        measure_start_up(course);
        metrics_add_passed(&course->arms[SIDE_HEAD].metrics, &course->passed);
        course->finished = true;
    }
}

void courses_run(GPtrArray *courses)
{
    attempt_each(courses);
    attempt_each(courses); /* for those that were only screened */
}
