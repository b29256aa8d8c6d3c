/* Whole gates on recorded passes. Each line of a recording is one pass of each of eight live
 * processes on an H200, in microseconds: 200 lines of ResNet-50, then 200 of Llama. They took
 * turns, or ran 20 passes in a row. With --verbose this prints the rates. */
#include "gate/kernels/passes.h"

#include "gate/verdict/statistics.h"
#include "gate/verdict/trial.h"
#include "tests/unit/test.h"
#include "util/list.h"

#define PROCESSES 8
#define LINES 400
#define PASSES 20

typedef struct {
    bool turns; /* two batches of ten pairs; otherwise one process at a time, with no time to spare
                 */
    guint gates, metrics;
    double effect;
} Scenario;

typedef struct {
    double microseconds[LINES][PROCESSES];
} Recording;

static Recording *recording_load(const char *name)
{
    g_autofree char *path = g_strdup_printf(FIXTURES "/noise/%s.txt", name), *text = NULL;
    g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
    Recording *recording = g_new(Recording, 1);
    char *at = text;
    for (guint i = 0; i < LINES * PROCESSES; i++)
        recording->microseconds[i / PROCESSES][i % PROCESSES] = g_ascii_strtod(at, &at);
    return recording;
}

static Readings *range_of(const char *name, const double *passes, guint count)
{
    Readings *readings = record_list_new();
    Reading *range =
        readings_add(readings, SOURCE_RANGE, name, "time", values_mean(passes, count), "s");
    g_array_append_vals(range->passes, passes, count);
    return readings;
}

/* Two different processes, over the same stretch of the recording. */
static void draw_pair(const Recording *recording, Scenario scenario, guint metric, GRand *random,
                      Readings *sides[SIDE_COUNT])
{
    g_autofree char *name = g_strdup_printf("range%u", metric);
    int first = metric % 2 * LINES / 2 + PASSES * g_rand_int_range(random, 0, LINES / 2 / PASSES);
    int process = g_rand_int_range(random, 0, PROCESSES);
    Readings *drawn[SIDE_COUNT];
    FOR_EACH_SIDE (side) {
        double passes[PASSES];
        process = (process + g_rand_int_range(random, 1, PROCESSES)) % PROCESSES;
        for (int pass = 0; pass < PASSES; pass++)
            passes[pass] = recording->microseconds[first + pass][process] *
                           (side == SIDE_HEAD ? 1 + scenario.effect : 1);
        drawn[side] = range_of(name, passes, PASSES);
    }
    if (scenario.turns)
        passes_match(drawn[SIDE_BASE], drawn[SIDE_HEAD]);
    FOR_EACH_SIDE (side)
        g_ptr_array_extend_and_steal(sides[side], drawn[side]);
}

static bool gate_fails(const Recording *recording, Scenario scenario, GRand *random)
{
    GateRules rules = {.gpu_threshold = DEFAULT_THRESHOLD};
    g_autoptr(Trial) trial =
        trial_new(&(TrialPlan){"b", "b", &rules, NULL, &(Account){FALSE_ALARM_BUDGET}});
    Room room = scenario.turns ? (Room){0, USUAL_PAIRS, 2 * USUAL_PAIRS} : (Room){0};
    while (!trial_finished(trial)) {
        g_autoptr(Readings) base = record_list_new(), head = record_list_new();
        for (guint metric = 0; metric < scenario.metrics; metric++)
            draw_pair(recording, scenario, metric, random, (Readings *[]){base, head});
        g_assert_true(trial_add(trial, base, head, SIDE_BASE, NULL));
        if (!scenario.turns || trial_pairs(trial) % USUAL_PAIRS == 0)
            g_assert_true(trial_look(trial, room, NULL));
    }
    g_autoptr(GPtrArray) metrics = trial_take_metrics(trial);
    FOR_EACH (const Metric, metric, metrics) {
        if (metric_fails(metric))
            return true;
    }
    return false;
}

static double failing_share(Scenario scenario)
{
    g_autofree Recording *recording = recording_load(scenario.turns ? "h200-turns" : "h200-alone");
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    double failed = 0;
    for (guint gate = 0; gate < scenario.gates; gate++)
        failed += gate_fails(recording, scenario, random);
    g_test_message("%s, %u metrics, effect %g: %g of %u gates failed",
                   scenario.turns ? "in turns" : "few pairs", scenario.metrics, scenario.effect,
                   failed, scenario.gates);
    return failed / scenario.gates;
}

static void no_change_in_turns_fails_at_most_one_run_in_a_hundred(void)
{
    g_assert_cmpfloat(failing_share((Scenario){true, 2000, 1}), <=, 0.01);
    g_assert_cmpfloat(failing_share((Scenario){true, 100, 200}), <=, 0.01);
}

static void nor_with_few_pairs(void)
{
    g_assert_cmpfloat(failing_share((Scenario){false, 4000, 1}), <=, 0.01);
    g_assert_cmpfloat(failing_share((Scenario){false, 200, 200}), <=, 0.01);
}

static void turns_show_a_stall_of_five_percent(void)
{
    g_assert_cmpfloat(failing_share((Scenario){true, 200, 1, 0.05}), >=, 0.99);
}

static void a_pass_that_the_host_struck_does_not_move_the_ratio(void)
{
    g_autoptr(Readings) base = range_of("step", (double[]){100, 200, 100}, 3);
    g_autoptr(Readings) head = range_of("step", (double[]){110, 220, 900}, 3);
    passes_match(base, head);
    const Reading *ours = base->pdata[0], *theirs = head->pdata[0];
    g_assert_cmpfloat_with_epsilon(theirs->value / ours->value, 1.1, 1e-12);
}

static double ratio_of_slices(const double *slower)
{
    const double even[12] = {10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10};
    g_autoptr(Readings) base = range_of("step", (double[]){40, 40, 40}, 3);
    g_autoptr(Readings) head = range_of("step", (double[]){48, 48, 48}, 3);
    Reading *ours = base->pdata[0], *theirs = head->pdata[0];
    g_array_append_vals(ours->slices, even, G_N_ELEMENTS(even));
    g_array_append_vals(theirs->slices, slower, G_N_ELEMENTS(even));
    passes_match(base, head);
    return theirs->value / ours->value;
}

static void a_slow_slice_counts_if_it_is_slow_in_every_pass(void)
{
    const double struck[] = {18, 10, 10, 10, 10, 10, 18, 10, 10, 18, 10, 10};
    const double stalled[] = {10, 18, 10, 10, 10, 18, 10, 10, 10, 18, 10, 10};
    g_assert_cmpfloat_with_epsilon(ratio_of_slices(struck), 1, 1e-12);
    g_assert_cmpfloat_with_epsilon(ratio_of_slices(stalled), 1.2, 1e-12);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(no_change_in_turns_fails_at_most_one_run_in_a_hundred);
    ADD_TEST(nor_with_few_pairs);
    ADD_TEST(turns_show_a_stall_of_five_percent);
    ADD_TEST(a_pass_that_the_host_struck_does_not_move_the_ratio);
    ADD_TEST(a_slow_slice_counts_if_it_is_slow_in_every_pass);
    return g_test_run();
}
