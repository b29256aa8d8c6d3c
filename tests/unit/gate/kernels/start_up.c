#include "gate/kernels/start_up.h"

#include "gate/verdict/trial.h"
#include "tests/unit/test.h"

#include <math.h>

typedef struct {
    double wall, phase; /* head's, where base has 1 */
    GateRules rules;
} Setup;

static Readings *process(double wall, double phase)
{
    Readings *readings = record_list_new();
    readings_add(readings, SOURCE_PROCESS, NULL, "wall", wall, UNIT_SECONDS)->role = ROLE_WATCHED;
    readings_add(readings, SOURCE_PHASE, NULL, "step", phase, UNIT_SECONDS);
    return readings;
}

static GPtrArray *judge(Setup setup, bool crowded)
{
    setup.rules.threshold = DEFAULT_THRESHOLD;
    g_autoptr(Trial) trial =
        trial_new(&(TrialPlan){"b", "b", &setup.rules, NULL, FALSE_ALARM_BUDGET, .crowded = crowded,
                               .start_up_only = !crowded});
    while (!trial_finished(trial)) {
        g_autoptr(Readings) base = process(1, 1), head = process(setup.wall, setup.phase);
        g_assert_true(trial_add(trial, base, head, trial_pairs(trial) % 2, NULL));
        g_assert_true(trial_look(trial, ENDLESS_ROOM, NULL));
    }
    return trial_take_metrics(trial);
}

static void a_crowd_proves_no_change_and_may_raise_a_doubt(void)
{
    static const struct {
        Setup setup;
        Verdict verdict;
        bool gated;
        Doubt doubt;
    } cases[] = {
        {{1, 1}, VERDICT_UNCHANGED, true, DOUBT_NONE},
        {{1.09, 1}, VERDICT_UNCHANGED, true, DOUBT_NONE},
        {{0.8, 1}, VERDICT_UNCHANGED, true, DOUBT_NONE},
        {{1.2, 1}, VERDICT_INCONCLUSIVE, false, DOUBT_LOOKS_WORSE},
        {{1.2, 1.05}, VERDICT_INCONCLUSIVE, false, DOUBT_NONE},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GPtrArray) metrics = judge(cases[i].setup, true);
        const Metric *wall = metrics_find(metrics, "b:wall");
        g_assert_cmpint(wall->verdict, ==, cases[i].verdict);
        g_assert_cmpint(wall->gated, ==, cases[i].gated);
        g_assert_cmpint(wall->note == NULL, ==, cases[i].gated);
        g_assert_cmpint(start_up_doubt(metrics), ==, cases[i].doubt);
    }
}

static Doubt doubt_of(Setup setup)
{
    g_autoptr(GPtrArray) metrics = judge(setup, true);
    g_assert_false(metrics_find(metrics, "b:wall")->gated);
    return start_up_doubt(metrics);
}

static void the_config_decides_whether_there_is_always_or_never_a_doubt(void)
{
    g_autoptr(Facts) limits = facts_new();
    facts_append(limits, "wall", "1.1s");
    char *both[] = {"wall", "step", NULL}, *step[] = {"step", NULL};
    g_assert_cmpint(doubt_of((Setup){0.8, 1.05, {.gate = both}}), ==, DOUBT_NAMED);
    g_assert_cmpint(doubt_of((Setup){1.2, 1, {.limits = {NULL, limits}}}), ==, DOUBT_NAMED);
    g_assert_cmpint(doubt_of((Setup){1.2, 1, {.gate = step}}), ==, DOUBT_NONE);
}

static void the_second_trial_replaces_start_up_alone(void)
{
    g_autoptr(GPtrArray) metrics = judge((Setup){1.2, 1}, true);
    g_autoptr(GPtrArray) again = judge((Setup){1.3, 1.5}, false);
    start_up_replace(metrics, again);
    const Metric *wall = metrics_find(metrics, "b:wall");
    g_assert_true(metric_fails(wall));
    g_assert_cmpfloat_with_epsilon(wall->change, 0.3, 1e-9);
    g_assert_cmpint(metrics_find(metrics, "b:step")->verdict, ==, VERDICT_UNCHANGED);
    g_assert_cmpint(start_up_doubt(metrics), ==, DOUBT_NONE);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(a_crowd_proves_no_change_and_may_raise_a_doubt);
    ADD_TEST(the_config_decides_whether_there_is_always_or_never_a_doubt);
    ADD_TEST(the_second_trial_replaces_start_up_alone);
    return g_test_run();
}
