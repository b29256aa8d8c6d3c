/* Drivers that run nothing, on a clock of their own, for whole gates through the scheduler. */
#pragma once

#include "runner/measure/scheduler.h"
#include "util/list.h"

#include <math.h>

typedef struct Mock Mock;
struct Mock {
    /* Adds what one process yields, or fails. `alive` counts the others that are. */
    bool (*run)(Mock *mock, const Block *block, guint arm, guint alive, Readings *readings,
                GError **error);
    double seconds; /* that each process takes */
    guint runs, retunings;
    void *data;
};

typedef struct {
    Instance instance;
    const Block *block;
    Readings *readings;
} MockInstance;

static double mock_now;

static double mock_clock(void)
{
    return mock_now;
}

static Instance *mock_open(Block *block, guint arm, GError **error G_GNUC_UNUSED)
{
    Activity activity = block->plan->driver->advance ? ACTIVITY_FREE : ACTIVITY_WAITING;
    return g_memdup2(&(MockInstance){{arm, activity}, block, record_list_new()},
                     sizeof(MockInstance));
}

static void mock_run(MockInstance *process, Activity then)
{
    const Block *block = process->block;
    Mock *mock = block->rig;
    Instance *instance = &process->instance;
    guint alive = 0;
    FOR_EACH (const Instance, other, block->plan->driver->series ? block->instances : NULL)
        alive += other->activity == ACTIVITY_WAITING;
    bool ran = mock->run(mock, block, instance->arm, alive, process->readings, &instance->failure);
    instance->activity = ran ? then : ACTIVITY_OVER;
    instance->readings = process->readings;
    mock->runs++;
    mock_now += mock->seconds;
}

static bool mock_load(GPtrArray *instances, GError **error G_GNUC_UNUSED)
{
    FOR_EACH (MockInstance, process, instances)
        mock_run(process, ACTIVITY_WAITING);
    return true;
}

static bool mock_turn(Instance *instance, GError **error G_GNUC_UNUSED)
{
    if (instance->readings)
        instance->activity = ACTIVITY_OVER;
    else
        mock_run((MockInstance *)instance, ACTIVITY_OVER);
    return true;
}

static void mock_close(GPtrArray *instances G_GNUC_UNUSED)
{
}

static void mock_free(void *data)
{
    MockInstance *process = data;
    g_clear_error(&process->instance.failure);
    g_ptr_array_unref(process->readings);
    g_free(process);
}

static inline bool mock_retune(void *rig, bool *retuned, GError **error G_GNUC_UNUSED)
{
    ((Mock *)rig)->retunings++;
    return *retuned = true;
}

static const Driver mock_alone = {"alone", NULL, mock_open, NULL, mock_turn, mock_close, mock_free};
static const Driver mock_crowd = {"crowd",   "in turns", mock_open, mock_load,
                                  mock_turn, mock_close, mock_free};

/* Of two arms, with the whole account of a run. With one copy, processes run one at a time. */
static Course mock_course(Mock *mock, const GateRules *rules, guint copies, double budget,
                          guint32 seed)
{
    Course course = {.title = "b",
                     .arms = g_new0(Contender, SIDE_COUNT),
                     .arm_count = SIDE_COUNT,
                     .trial = {"b", "b", rules},
                     .plan = {copies > 1 ? &mock_crowd : &mock_alone, copies},
                     .plain = {&mock_alone, 1},
                     .rig = mock,
                     .pace = pace_begin(mock_clock, budget, INFINITY),
                     .coin = g_rand_new_with_seed(seed)};
    course.arms[SIDE_HEAD].account = account_open(1, SIDE_COUNT);
    return course;
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Course, course_clear)

static bool course_run(Course *course, GError **error)
{
    g_autoptr(GPtrArray) one = g_ptr_array_new();
    g_ptr_array_add(one, course);
    courses_run(one);
    return !course->failure ||
           fail_with(error, course->failure->code, "%s", course->failure->message);
}

static inline double jitter(GRand *random, double size)
{
    return exp(size * sqrt(-2 * log(1 - g_rand_double(random))) *
               cos(2 * G_PI * g_rand_double(random)));
}
