/* When the scheduler measures again, and what survives that. */
#include "tests/unit/runner/measure/mock.h"
#include "tests/unit/test.h"

#define CROWD 10
#define AMPLE_BUDGET 1000
#define TIGHT_BUDGET 100

/* A program with a phase, a wall time and a CPU time. On base, each is about 1. */
typedef struct {
    double phase, wall, cpu; /* what head adds */
    double crowded_wall;     /* and in its place among copies */
    double noise;            /* of wall time alone */
    bool plain;              /* it has no phase */

    guint fails_at;   /* head's process of this number fails, counted from 1 */
    guint room;       /* so does any that starts beside this many */
    guint pauses_at;  /* the machine holds up base's process of this number */
    bool lucky_later; /* after fresh tuning, head's phase is like base's */
    double later_noise;

    guint bases, heads;
    GRand *random;
} Program;

static bool run_program(Mock *mock, const Block *block, guint arm, guint alive, Readings *readings,
                        GError **error)
{
    Program *program = mock->data;
    if (arm && ++program->heads == program->fails_at)
        return fail(error, "on head: it crashed");
    if (program->room && alive >= program->room)
        return fail(error, "on %s: out of memory", side_names[arm]);

    double phase = mock->retunings && program->lucky_later ? 0 : program->phase;
    double wall = block->plan->copies > 1 ? program->crowded_wall : program->wall;
    double noise = mock->retunings ? program->later_noise : 0;
    double pause = !arm && ++program->bases == program->pauses_at ? 0.3 : 0;
    if (!program->plain)
        readings_add(readings, SOURCE_PHASE, NULL, "step",
                     (1 + arm * phase) * jitter(program->random, noise + 0.001), "s");
    readings_add(readings, SOURCE_PROCESS, NULL, "wall",
                 (1 + arm * wall + pause) * jitter(program->random, program->noise + 0.001), "s");
    readings_add(readings, SOURCE_PROCESS, NULL, "cpu",
                 (1 + arm * program->cpu) * jitter(program->random, 0.001), "s")
        ->role = ROLE_SHOWN;
    return true;
}

typedef struct {
    guint copies;
    double budget;
    GStrv gate;
    const char *wall_limit, *off;
    bool tunes, never_waits, pardonable, narrows;
} Setup;

typedef struct {
    GPtrArray *metrics;
    GError *error;
    bool fell_back;
    guint runs, retunings;
    double left; /* in the account */
} Gate;

static void gate_clear(Gate *gate)
{
    g_clear_pointer(&gate->metrics, g_ptr_array_unref);
    g_clear_error(&gate->error);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Gate, gate_clear)

static Gate gate_of(Program program, Setup setup)
{
    g_autoptr(GRand) random = program.random = g_rand_new_with_seed(1);
    g_autoptr(Facts) limits = facts_new();
    if (setup.wall_limit)
        facts_set(limits, "wall", setup.wall_limit);
    g_autoptr(Facts) thresholds = facts_new();
    if (setup.off)
        facts_set(thresholds, setup.off, "off");
    GateRules rules = {DEFAULT_THRESHOLD, .gate = setup.gate, .thresholds = {NULL, thresholds},
                       .limits = {NULL, limits}};
    Mock mock = {run_program, 1, .data = &program};
    g_auto(Course) course = mock_course(&mock, &rules, MAX(setup.copies, 1),
                                        setup.budget ? setup.budget : AMPLE_BUDGET, 1);
    course.retune = setup.tunes ? mock_retune : NULL;
    course.plan.never_waits = setup.never_waits;
    course.trial.pardonable = setup.pardonable;
    GError *error = NULL;
    course_run(&course, &error);
    Contender *head = &course.arms[SIDE_HEAD];
    return (Gate){g_steal_pointer(&head->metrics),
                  error,
                  course.unworkable,
                  mock.runs,
                  mock.retunings,
                  head->account.left};
}

static const Metric *metric_of(const Gate *gate, const char *id)
{
    g_assert_no_error(gate->error);
    return metrics_find(gate->metrics, id);
}

static void a_crash_of_one_side_is_an_error_wherever_it_comes(void)
{
    for (guint copies = 1; copies <= CROWD; copies += CROWD - 1) {
        for (guint at = 1; at <= CROWD; at++) {
            g_auto(Gate) gate = gate_of((Program){.fails_at = at}, (Setup){copies});
            g_assert_cmpstr(gate.error ? gate.error->message : NULL, ==, "on head: it crashed");
            g_assert_false(gate.fell_back);
        }
    }
}

static void copies_that_do_not_fit_go_one_at_a_time_in_another_series(void)
{
    for (guint room = 1; room < SIDE_COUNT * CROWD; room++) {
        g_auto(Gate) gate = gate_of((Program){0.1, .room = room}, (Setup){CROWD});
        g_assert_true(gate.fell_back);
        g_assert_true(metric_fails(metric_of(&gate, "b:step")));
        g_assert_null(metric_of(&gate, "b:step")->timer);
    }
    g_auto(Gate) roomy = gate_of((Program){0}, (Setup){CROWD});
    g_assert_cmpstr(metric_of(&roomy, "b:step")->timer, ==, "clock in turns");
    g_assert_cmpstr(metric_of(&roomy, "b:wall")->timer, ==, "clock in a crowd");
}

static void a_crowd_never_judges_start_up(void)
{
    static const struct {
        Program program;
        bool fails;
        guint alone; /* pairs */
    } cases[] = {
        {{.crowded_wall = 0.09}, false, 0},
        {{.crowded_wall = -0.25}, false, 0},
        {{.crowded_wall = 0.25}, false, 4},
        {{.wall = 0.25, .crowded_wall = 0.25}, true, 7},
        {{0.1, .wall = 0.25, .crowded_wall = 0.25}, false, 0},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(Gate) gate = gate_of(cases[i].program, (Setup){CROWD});
        const Metric *wall = metric_of(&gate, "b:wall");
        g_assert_cmpint(metric_fails(wall), ==, cases[i].fails);
        g_assert_cmpint(wall->gated, ==, cases[i].alone > 0);
        g_assert_cmpuint(gate.runs, ==, SIDE_COUNT * (CROWD + cases[i].alone));
        g_assert_cmpint(metric_of(&gate, "b:step")->pairs, ==, CROWD);
    }
}

static void one_pause_does_not_acquit_a_slow_start_up(void)
{
    for (guint at = 1; at <= USUAL_PAIRS; at++) {
        Program slower = {.wall = 0.25, .crowded_wall = 0.25, .pauses_at = CROWD + at};
        g_auto(Gate) gate = gate_of(slower, (Setup){CROWD});
        g_assert_true(metric_fails(metric_of(&gate, "b:wall")));
    }
}

static void start_up_that_the_config_names_fails_although_the_crowd_was_lucky(void)
{
    Program lucky = {.wall = 0.05, .crowded_wall = -0.2};
    g_auto(Gate) named = gate_of(lucky, (Setup){CROWD, .gate = (char *[]){"wall", NULL}});
    g_auto(Gate) limited = gate_of(lucky, (Setup){CROWD, .wall_limit = "1.02s"});
    g_assert_true(metric_fails(metric_of(&named, "b:wall")));
    g_assert_true(metric_of(&limited, "b:wall")->beyond_limit);
    g_assert_cmpfloat(limited.left, >, 0);
}

static void fresh_tuning_clears_bad_luck_and_nothing_else(void)
{
    g_auto(Gate) unlucky = gate_of((Program){0.1, .lucky_later = true}, (Setup){.tunes = true});
    g_auto(Gate) slower = gate_of((Program){0.1}, (Setup){.tunes = true});
    g_assert_cmpint(metric_of(&unlucky, "b:step")->verdict, ==, VERDICT_UNCHANGED);
    g_assert_cmpuint(unlucky.retunings, ==, 1);
    g_assert_true(metric_fails(metric_of(&slower, "b:step")));
    g_assert_cmpuint(slower.retunings, ==, 4);
}

static void a_proved_slowdown_survives_a_second_trial_that_decides_nothing(void)
{
    g_auto(Gate) gate = gate_of((Program){0.03, .later_noise = 0.5}, (Setup){0, 25, .tunes = true});
    g_assert_cmpuint(gate.runs, >, 40);
    g_assert_true(metric_fails(metric_of(&gate, "b:step")));
    g_assert_cmpfloat_with_epsilon(metric_of(&gate, "b:step")->change, 0.03, 0.002);
}

static void a_start_up_that_holds_is_no_reason_to_tune_again(void)
{
    Setup setup = {CROWD, .gate = (char *[]){"wall", "step", NULL}, .tunes = true};
    g_auto(Gate) gate = gate_of((Program){0.1}, setup);
    g_assert_cmpint(metric_of(&gate, "b:wall")->verdict, ==, VERDICT_UNCHANGED);
    g_assert_cmpuint(gate.retunings, ==, 4);
}

static void cpu_time_decides_only_for_noisy_work_that_never_waits(void)
{
    Program slower = {.plain = true, .wall = 0.05, .cpu = 0.05, .noise = 0.5};
    Program same = {.plain = true, .noise = 0.5}, calm = {.plain = true, .cpu = 0.05};
    Setup computes = {.never_waits = true};
    g_auto(Gate) failed = gate_of(slower, computes), passed = gate_of(same, computes);
    g_auto(Gate) waiting = gate_of(slower, (Setup){0}), quiet = gate_of(calm, computes);
    g_assert_true(metric_fails(metric_of(&failed, "b:cpu")));
    g_assert_cmpuint(failed.runs, ==, 20);
    g_assert_true(metric_of(&passed, "b:cpu")->gated && !metric_of(&passed, "b:wall")->gated);
    g_assert_cmpint(metric_of(&passed, "b:cpu")->verdict, ==, VERDICT_UNCHANGED);
    g_assert_true(metric_of(&waiting, "b:wall")->gated && !metric_of(&waiting, "b:cpu")->gated);
    g_assert_true(metric_of(&quiet, "b:wall")->gated && !metric_of(&quiet, "b:cpu")->gated);
}

static void cpu_time_that_is_switched_off_never_decides(void)
{
    Program slower = {.plain = true, .wall = 0.05, .cpu = 0.05, .noise = 0.5};
    g_auto(Gate) gate = gate_of(slower, (Setup){.off = "cpu", .never_waits = true});
    g_assert_true(metric_of(&gate, "b:wall")->gated && !metric_of(&gate, "b:cpu")->gated);
}

/* In the first case head is as fast, give or take a twentieth. In the second it is slower. */
static bool run_two_cases(Mock *mock, const Block *block, guint arm, guint alive G_GNUC_UNUSED,
                          Readings *readings, GError **error G_GNUC_UNUSED)
{
    guint *heads = mock->data;
    double noise = arm && ++*heads % 2 ? 1.05 : arm ? 0.95 : 1;
    readings_add(readings, SOURCE_HARNESS, "noisy", "time", noise, "s");
    if (!block->open_cases || strv_has(block->open_cases, "slower"))
        readings_add(readings, SOURCE_HARNESS, "slower", "time", 1 + arm * 0.5, "s");
    return true;
}

static guint runs_for_two_cases(Setup setup)
{
    Mock mock = {run_two_cases, 1, .data = &(guint){0}};
    GateRules rules = {DEFAULT_THRESHOLD};
    g_auto(Course) course = mock_course(&mock, &rules, setup.copies, TIGHT_BUDGET, 1);
    course.plan.narrows = setup.narrows;
    course.trial.pardonable = setup.pardonable;
    g_assert_true(course_run(&course, NULL));
    g_assert_true(metric_fails(metrics_find(course.arms[SIDE_HEAD].metrics, "b/slower:time")));
    return mock.runs;
}

static void a_row_that_has_failed_spends_little_on_mere_noise(void)
{
    for (int narrows = 0; narrows < 2; narrows++) {
        guint crowded = runs_for_two_cases((Setup){CROWD, .narrows = narrows});
        guint alone = runs_for_two_cases((Setup){1, .narrows = narrows});
        g_assert_cmpuint(crowded, ==, SIDE_COUNT * CROWD);
        g_assert_cmpuint(alone, >, SIDE_COUNT * USUAL_PAIRS);
        g_assert_cmpuint(alone, <, TIGHT_BUDGET / 2);
    }
}

static void a_failure_that_may_be_accepted_cuts_nothing_short(void)
{
    g_assert_cmpuint(runs_for_two_cases((Setup){CROWD, .pardonable = true, .narrows = true}), >,
                     TIGHT_BUDGET / 2);
    g_assert_cmpuint(runs_for_two_cases((Setup){1, .pardonable = true}), >, TIGHT_BUDGET / 2);

    Program slow_start = {0.1, .wall = 0.25, .crowded_wall = 0.25};
    Program noisy_start = {0.1, .wall = 0.25, .noise = 0.2};
    g_auto(Gate) crowded = gate_of(slow_start, (Setup){CROWD, .pardonable = true});
    g_auto(Gate) noisy = gate_of(noisy_start, (Setup){.pardonable = true});
    g_auto(Gate) doomed = gate_of(noisy_start, (Setup){0});
    g_assert_true(metric_fails(metric_of(&crowded, "b:wall")));
    g_assert_true(metric_fails(metric_of(&noisy, "b:wall")));
    g_assert_cmpuint(doomed.runs, <, noisy.runs);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_set_nonfatal_assertions();
    ADD_TEST(a_crash_of_one_side_is_an_error_wherever_it_comes);
    ADD_TEST(copies_that_do_not_fit_go_one_at_a_time_in_another_series);
    ADD_TEST(a_crowd_never_judges_start_up);
    ADD_TEST(one_pause_does_not_acquit_a_slow_start_up);
    ADD_TEST(start_up_that_the_config_names_fails_although_the_crowd_was_lucky);
    ADD_TEST(fresh_tuning_clears_bad_luck_and_nothing_else);
    ADD_TEST(a_proved_slowdown_survives_a_second_trial_that_decides_nothing);
    ADD_TEST(a_start_up_that_holds_is_no_reason_to_tune_again);
    ADD_TEST(cpu_time_decides_only_for_noisy_work_that_never_waits);
    ADD_TEST(cpu_time_that_is_switched_off_never_decides);
    ADD_TEST(a_row_that_has_failed_spends_little_on_mere_noise);
    ADD_TEST(a_failure_that_may_be_accepted_cuts_nothing_short);
    return g_test_run();
}
