#include "runner/measure/interleaver.h"

#include "gate/kernels/case_notes.h"
#include "gate/model/aliases.h"
#include "gate/model/cases.h"
#include "gate/verdict/timer_resolution.h"
#include "runner/drivers/drivers.h"
#include "runner/measure/plan.h"
#include "runner/measure/reach.h"
#include "runner/measure/scheduler.h"
#include "runner/measure/tuner_cache.h"
#include "runner/process/cancel.h"
#include "util/list.h"
#include "util/log.h"

#include <math.h>

/* A group has more rows than can warm up at once, so that quick ones follow each other beside a
 * slow one. */
#define ROWS_FOR_A_PLACE 2

typedef struct {
    Rig rig; /* first, since the retuner is given that */
    const Schedule *schedule;
    char *title;
    WarmUp warm_up;
    Course course;
} Interleaver;

static void interleaver_free(void *data)
{
    Interleaver *interleaver = data;
    warm_up_clear(&interleaver->warm_up);
    g_clear_pointer(&interleaver->course.untouched, g_hash_table_unref);
    course_clear(&interleaver->course);
    g_free(interleaver->title);
    g_free(interleaver);
}

static double monotonic_seconds(void)
{
    return (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}

/* Each row has a coin of its own, so that --only repeats the order that it had in the whole run. */
static Interleaver *interleaver_new(const BenchmarkRow *row, const Schedule *schedule,
                                    Census *census, guint done, guint left)
{
    char *title = g_strdup_printf("[%u/%u] %s", done + 1, done + left, row->name);
    const Benchmark *benchmark = row->benchmark;
    guint32 seeds[] = {schedule->seed, g_str_hash(row->name)};
    Course course = {
        .title = title,
        .arms = g_new0(Contender, row->arm_count),
        .arm_count = row->arm_count,
        .trial = {benchmark->name, row->name, &benchmark->rules, schedule->aliases,
                  .least_pairs = schedule->least_pairs, schedule->precision, schedule->pardonable,
                  row->rivals},
        .pace = pace_begin(monotonic_seconds, benchmark->budget, cancel_seconds_left() / left),
        .coin = g_rand_new_with_seed_array(seeds, G_N_ELEMENTS(seeds))};
    WarmUp warm_up = warm_up_of(row, schedule->prepare_timeout);
    Interleaver interleaver = {
        {row, warm_up.probes, schedule->page_cache, census}, schedule, title, warm_up, course};
    return g_memdup2(&interleaver, sizeof interleaver);
}

static bool retune(void *rig, bool *retuned, GError **error)
{
    Interleaver *interleaver = rig;
    PageCache *page_cache = interleaver->rig.page_cache;
    const Arm *arms = interleaver->rig.row->arms;
    g_auto(GStrv) caches = tuner_cache_find_own(arms[SIDE_BASE].dir, arms[SIDE_HEAD].dir, error);
    if (!(*retuned = !strv_empty(caches)))
        return caches;
    log_line("%s: tuning head afresh, to see whether it was only unlucky",
             interleaver->course.title);
    return page_cache_unshare(page_cache, error) &&
           tuner_cache_forget(arms[SIDE_HEAD].dir, caches, error) &&
           warm_up_arm(&interleaver->warm_up, SIDE_HEAD, error) &&
           page_cache_share(page_cache, error);
}

/* Times that were taken beside a stranger on the GPU pass nothing. */
static bool screen(Course *course, const WarmUp *warm_up, GError **error)
{
    Execution *base = warm_up->last[SIDE_BASE], *head = warm_up->last[SIDE_HEAD];
    if (!base || !head)
        return true;
    cases_align(base->readings, head->readings, false);
    course->untouched = reach_untouched(base, head);
    const char *disturbance = base->disturbance ? base->disturbance : head->disturbance;
    if (!g_hash_table_size(course->untouched))
        return true;
    if (!disturbance)
        return course_screen(course, base->readings, head->readings, error);
    log_line("%s: measuring untouched work too, since %s", course->title, disturbance);
    return true;
}

static bool make_plan(Interleaver *interleaver, GError **error)
{
    const BenchmarkRow *row = interleaver->rig.row;
    Course *course = &interleaver->course;
    WarmUp *warm_up = &interleaver->warm_up;
    for (guint arm = 0; arm < row->arm_count; arm++)
        course->arms[arm] = (Contender){
            row->arms[arm].absent, account_open(interleaver->schedule->all_rows, row->arm_count)};
    if (plan_wants_survey(row, warm_up) && !warm_up_survey(warm_up, error))
        return false;
    course->plan = course->plain = plan_plain(row, warm_up);
    bool screens = row->benchmark->gpu && !row->rivals && !interleaver->schedule->all;
    if (screens && !screen(course, warm_up, error))
        return false;
    pace_warmed(&course->pace);
    if (course->finished)
        return true;
    course->plan = plan_choose(row, warm_up, course->arms[SIDE_HEAD].account);
    course->rig = &interleaver->rig;
    course->retune = row->rivals ? NULL : retune;
    return true;
}

static void measure(const GPtrArray *group, PageCache *page_cache)
{
    g_autoptr(GPtrArray) courses = g_ptr_array_new();
    FOR_EACH (Interleaver, interleaver, group) {
        Course *course = &interleaver->course;
        course->failure = g_steal_pointer(&interleaver->warm_up.failure);
        if (!course->failure && make_plan(interleaver, &course->failure) && !course->finished)
            g_ptr_array_add(courses, course);
        pace_share(&course->pace, 0);
    }
    if (!courses->len)
        return;
    g_autoptr(GError) error = NULL;
    if (!page_cache || page_cache_share(page_cache, &error))
        courses_run(courses);
    if (page_cache)
        page_cache_unshare(page_cache, error ? NULL : &error);
    FOR_EACH (Course, course, error ? courses : NULL)
        course->failure = course->failure ? course->failure : g_error_copy(error);
}

static void report_course(const BenchmarkRow *row, const Course *course)
{
    if (course->unworkable)
        row_report(row, 0, course->filter_failed ? SEVERITY_WARNING : SEVERITY_NOTE, "%s\n%s",
                   course->filter_failed
                       ? "every process ran all cases, since `$cases` did not work"
                       : "one process ran at a time, since copies that lived together collided; "
                         "`at_once:` sets how many do",
                   course->unworkable->message);
    if (course->endured)
        row_report(row, 0, SEVERITY_WARNING, "pairs were kept after %u retakes, although %s",
                   course->retaken, course->endured);
    if (course->acquitted)
        row_report(row, SIDE_HEAD, SEVERITY_NOTE,
                   "head was measured again, since it ran faster after fresh autotuning");
    for (guint arm = 1; arm < row->arm_count && course->arms[arm].metrics; arm++) {
        BenchmarkRun *record = row->arms[arm].record;
        record->driver = g_strdup(course->plan.driver->name);
        record->series = g_strdup(course->plan.driver->series);
        record->copies = course->plan.copies;
        record->pairs = course->arms[arm].pairs;
        record->retaken = course->retaken;
        record->seconds = pace_elapsed(&course->pace);
    }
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
    const BenchmarkRow *row = interleaver->rig.row;
    g_autofree char *given = g_strconcat(row->name, ":first_run", NULL);
    g_autofree char *id = aliases_rename(interleaver->schedule->aliases, given);
    double seconds[] = {interleaver->warm_up.first_runs[0], interleaver->warm_up.first_runs[arm]};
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
    facts_merge(arm->record->env, row->benchmark->env);
    facts_merge(arm->record->env, arm->env);
    facts_merge(arm->record->env, row->values);
}

static void report_row(Interleaver *interleaver)
{
    const BenchmarkRow *row = interleaver->rig.row;
    Course *course = &interleaver->course;
    report_course(row, course);
    for (guint arm = 1; arm < row->arm_count; arm++) {
        Comparison *comparison = row->arms[arm].comparison;
        GPtrArray **metrics = &course->arms[arm].metrics;
        const WarmUp *warm_up = &interleaver->warm_up;
        row->arms[arm].record->warmups = warm_up->runs;
        row->arms[arm].record->one_run = warm_up->start_seconds + warm_up->seconds;
        if (course->failure && cancel_check(NULL)) {
            comparison_report_error(comparison, row->name, course->failure);
        } else if (*metrics) {
            warn_of_coarse_timers(row, arm, *metrics);
            cases_annotate(*metrics, row->name);
            g_ptr_array_extend_and_steal(comparison->metrics, g_steal_pointer(metrics));
            add_first_run(interleaver, arm);
        }
    }
}

/* Takes the first of the rows that are `left`, and those that can share its waiting. */
static GPtrArray *take_group(GPtrArray *left, guint all, const Schedule *schedule, Census *census)
{
    const BenchmarkRow *first = left->pdata[0];
    guint room =
        first->benchmark->service.reuse ? G_MAXUINT : ROWS_FOR_A_PLACE * lodgers_places(first);
    GPtrArray *group = g_ptr_array_new_with_free_func(interleaver_free);
    for (guint at = 0; at < left->len && group->len < room;) {
        const BenchmarkRow *row = left->pdata[at];
        if (row != first && !warm_ups_may_share(first, row)) {
            at++;
            continue;
        }
        g_ptr_array_add(group, interleaver_new(row, schedule, census, all - left->len, left->len));
        g_ptr_array_remove_index(left, at);
    }
    return group;
}

static void warm_up_group(const GPtrArray *group)
{
    log_line(group->len > 1 ? "%s: warming up, with %u more" : "%s: warming up",
             ((Interleaver *)group->pdata[0])->title, group->len - 1);
    g_autoptr(GPtrArray) warm_ups = g_ptr_array_new();
    FOR_EACH (Interleaver, interleaver, group) {
        pace_share(&interleaver->course.pace, 1.0 / group->len);
        g_ptr_array_add(warm_ups, &interleaver->warm_up);
    }
    warm_ups_run(warm_ups);
}

bool interleave(const GPtrArray *rows, const Schedule *schedule, GError **error)
{
    g_autoptr(GPtrArray) left = g_ptr_array_new();
    g_ptr_array_extend(left, (GPtrArray *)rows, NULL, NULL);
    g_autoptr(Census) census = census_new();
    while (left->len && cancel_check(NULL)) {
        g_autoptr(GPtrArray) group = take_group(left, rows->len, schedule, census);
        warm_up_group(group);
        FOR_EACH (Interleaver, interleaver, group) {
            for (guint arm = 1; arm < interleaver->rig.row->arm_count; arm++)
                open_record(interleaver->rig.row, arm);
        }
        measure(group, schedule->page_cache);
        FOR_EACH (Interleaver, interleaver, group)
            report_row(interleaver);
    }
    return cancel_check(error);
}
