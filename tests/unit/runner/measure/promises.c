/* The verdict's promises, on whole gates through the scheduler: each process takes the next value
 * of a recorded or synthetic noise, and head's is multiplied by the effect. With --verbose it
 * prints the rates.
 */
#include "gate/verdict/statistics.h"
#include "tests/unit/runner/measure/mock.h"
#include "tests/unit/test.h"

#include <stdio.h>

#define SYNTHETIC_LENGTH 20000
#define WARM_UPS 2
#define BUDGET 440 /* processes: the default budget, for one of 0.7 s */
#define CROWD 10

typedef struct {
    const char *name;
    double (*sample)(guint time, GRand *random); /* NULL for a recording */
} Noise;

static double drift(guint time, GRand *random)
{
    return (1 + 0.03 * (time % 200)) * jitter(random, 0.002);
}

static double periodic(guint time, GRand *random)
{
    return (time % 2 ? 1.08 : 1) * (1 + 0.05 * sin(time * G_PI / 2)) * jitter(random, 0.005);
}

static double two_humped(guint time G_GNUC_UNUSED, GRand *random)
{
    return (g_rand_boolean(random) ? 1.3 : 1) * jitter(random, 0.005);
}

static double quantised(guint time G_GNUC_UNUSED, GRand *random)
{
    return round(20.5 * jitter(random, 0.02));
}

static double normal(guint time G_GNUC_UNUSED, GRand *random)
{
    return jitter(random, 0.03);
}

static double rough(guint time G_GNUC_UNUSED, GRand *random)
{
    return jitter(random, 0.15);
}

static double wild(guint time G_GNUC_UNUSED, GRand *random)
{
    return jitter(random, 0.25);
}

static const Noise wide = {"normal", normal};
static const Noise quiet = {"cpu-quiet"}, busy = {"cpu-busy"}, every = {"every kind"};
static const Noise *const noises[] = {
    &quiet,
    &wide,
    &busy,
    &(Noise){"drift", drift},
    &(Noise){"periodic", periodic},
    &(Noise){"two-humped", two_humped},
    &(Noise){"quantised", quantised},
    &(Noise){"normal, 15%", rough},
    &(Noise){"normal, 25%", wild},
};

static GArray *noise_values(const Noise *noise, GRand *random)
{
    GArray *values = g_array_new(FALSE, FALSE, sizeof(double));
    for (guint time = 0; noise->sample && time < SYNTHETIC_LENGTH; time++)
        g_array_append_vals(values, &(double){noise->sample(time, random)}, 1);
    if (noise->sample)
        return values;
    g_autofree char *path = g_strdup_printf(FIXTURES "/noise/%s.txt", noise->name);
    g_autofree char *text = NULL;
    g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
    for (char *at = text; at[strspn(at, "\n")];)
        g_array_append_vals(values, &(double){g_ascii_strtod(at, &at)}, 1);
    return values;
}

typedef struct {
    const Noise *noise;
    guint gates, metrics;
    double effect;   /* on head */
    double struck;   /* the share of head's runs that the effect hits; 0 for all */
    bool scarce;     /* the budget is spent from the start */
    bool only_first; /* metric has the effect */
    bool closes;     /* each metric is a case, which is left out once it is decided */

    /* It measures again in every way. Copies collide in their second block, a third of head's
     * tunings are 10% slower, the config names start-up, and head is right at a limit. */
    bool troubled;
} Scenario;

typedef struct {
    double failed, unchanged, inconclusive; /* shares of the gates */
    double median_runs;
    double lean; /* the mean of the first metric's unbiased change */
} Rates;

typedef struct {
    Scenario scenario;
    GRand *random;
    GPtrArray *noises; /* the metrics take these in turn */
    guint *starts;     /* where each does, in this gate */
    guint tunings;     /* a bit for each of head's that is unlucky */
} Simulation;

static bool add_trouble(Mock *mock, const Block *block, guint arm, guint alive, Readings *readings,
                        GError **error)
{
    const Simulation *simulation = mock->data;
    Reading *first = readings->pdata[0];
    first->value *= arm && simulation->tunings >> mock->retunings & 1 ? 1.1 : 1;
    double luck = block->plan->copies > 1 && arm ? 1 + 0.25 * sin(simulation->starts[0]) : 1;
    readings_add(readings, SOURCE_PROCESS, NULL, "wall", luck * jitter(simulation->random, 0.03),
                 "s");
    readings_add(readings, SOURCE_HARNESS, NULL, "p99", jitter(simulation->random, 0.03), "s");
    return !alive || mock->runs < SIDE_COUNT * CROWD || simulation->starts[0] % 2 ||
           fail(error, "the port is taken");
}

static bool run_process(Mock *mock, const Block *block, guint arm, guint alive, Readings *readings,
                        GError **error)
{
    Simulation *simulation = mock->data;
    const Scenario *scenario = &simulation->scenario;
    bool hit = arm == SIDE_HEAD &&
               (scenario->struck == 0 || g_rand_double(simulation->random) < scenario->struck);
    for (guint metric = 0; metric < scenario->metrics; metric++) {
        const GArray *noise = simulation->noises->pdata[metric % simulation->noises->len];
        double value =
            g_array_index(noise, double, (simulation->starts[metric] + mock->runs) % noise->len);
        char name[16];
        g_snprintf(name, sizeof name, "m%u", metric);
        readings_add(readings, SOURCE_HARNESS, name, "time",
                     value * (hit && !(metric && scenario->only_first) ? 1 + scenario->effect : 1),
                     UNIT_SECONDS);
    }
    return !scenario->troubled || add_trouble(mock, block, arm, alive, readings, error);
}

static GPtrArray *run_gate(Simulation *simulation, double *runs)
{
    const Scenario *scenario = &simulation->scenario;
    g_autoptr(Facts) limits = facts_new();
    facts_set(limits, "p99", "1s");
    char *gate[] = {"time", "wall", NULL};
    GateRules rules = {.threshold = DEFAULT_THRESHOLD};
    if (scenario->troubled) {
        rules.limits[SIDE_HEAD] = limits;
        rules.gate = gate;
    }
    for (guint metric = 0; metric < scenario->metrics; metric++)
        simulation->starts[metric] = g_rand_int_range(simulation->random, 0, G_MAXINT32);
    simulation->tunings = 0;
    for (guint bit = 0; scenario->troubled && bit < 16; bit++)
        simulation->tunings |= (guint)(g_rand_int_range(simulation->random, 0, 3) == 0) << bit;

    Mock mock = {run_process, 1, .data = simulation};
    g_auto(Course) course =
        mock_course(&mock, &rules, scenario->troubled ? CROWD : 1, scenario->scarce ? 1 : BUDGET,
                    g_rand_int(simulation->random));
    course.plan.narrows = course.plan.filters = scenario->closes;
    course.retune = scenario->troubled ? mock_retune : NULL;
    g_assert_true(course_run(&course, NULL));
    g_assert_cmpfloat(course.arms[SIDE_HEAD].account.left, >, 0);
    *runs = WARM_UPS + mock.runs;
    return g_steal_pointer(&course.arms[SIDE_HEAD].metrics);
}

static Simulation simulation_of(Scenario scenario)
{
    Simulation simulation = {scenario, g_rand_new_with_seed(1),
                             g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
                             g_new(guint, scenario.metrics)};
    for (size_t i = 0; i < G_N_ELEMENTS(noises); i++) {
        if (scenario.noise == noises[i] || scenario.noise == &every)
            g_ptr_array_add(simulation.noises, noise_values(noises[i], simulation.random));
    }
    return simulation;
}

static void simulation_clear(Simulation *simulation)
{
    g_rand_free(simulation->random);
    g_ptr_array_unref(simulation->noises);
    g_free(simulation->starts);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Simulation, simulation_clear)

static Rates simulate(Scenario scenario)
{
    g_auto(Simulation) simulation = simulation_of(scenario);
    g_autofree double *runs = g_new(double, scenario.gates);
    double lean = 0;
    guint failed = 0, unchanged = 0, inconclusive = 0;
    for (guint gate = 0; gate < scenario.gates; gate++) {
        g_autoptr(GPtrArray) metrics = run_gate(&simulation, &runs[gate]);
        guint counts[VERDICT_REMOVED + 1] = {0};
        const Metric *first = list_at(metrics, 0);
        g_assert(first);
        lean += log1p(first->unbiased) / scenario.gates;
        FOR_EACH (const Metric, metric, metrics)
            counts[metric->verdict] += metric->gated;
        failed += counts[VERDICT_REGRESSION] > 0;
        unchanged += first->verdict == VERDICT_UNCHANGED;
        inconclusive += counts[VERDICT_INCONCLUSIVE] > 0;
    }
    values_sort(runs, scenario.gates);
    double gates = scenario.gates;
    Rates rates = {failed / gates, unchanged / gates, inconclusive / gates,
                   sorted_median(runs, scenario.gates), lean};
    g_test_message(
        "%s%s%s, %u metrics, effect %g on %g: failed %.2f%%, unchanged %.2f%%, inconclusive "
        "%.2f%%, median runs %g, of %u gates",
        scenario.noise->name, scenario.scarce ? " with few pairs" : "",
        scenario.troubled ? ", troubled" : "", scenario.metrics, scenario.effect,
        scenario.struck ? scenario.struck : 1, rates.failed * 100, rates.unchanged * 100,
        rates.inconclusive * 100, rates.median_runs, scenario.gates);
    return rates;
}

static void no_change_fails_at_most_one_run_in_a_hundred(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(noises); i++)
        g_assert_cmpfloat(simulate((Scenario){noises[i], 2000, 1}).failed, <=, 0.01);
}

static void nor_with_two_hundred_metrics(void)
{
    g_assert_cmpfloat(simulate((Scenario){&quiet, 200, 200}).failed, <=, 0.01);
    g_assert_cmpfloat(simulate((Scenario){&every, 100, 200}).failed, <=, 0.01);
}

static void a_bias_of_half_the_threshold_seldom_fails(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(noises); i++) {
        g_assert_cmpfloat(simulate((Scenario){noises[i], 1000, 1, 0.01}).failed, <=, 0.015);
        g_assert_cmpfloat(simulate((Scenario){noises[i], 2000, 1, 0.01, .scarce = true}).failed, <=,
                          0.015);
    }
    g_assert_cmpfloat(simulate((Scenario){&wide, 1000, 30, 0.01, .scarce = true}).failed, <=,
                      0.015);
}

static void measuring_again_keeps_the_promises(void)
{
    for (int scarce = 0; scarce <= 1; scarce++) {
        Scenario scenario = {&quiet, 1000, 1, .scarce = scarce, .troubled = true};
        g_assert_cmpfloat(simulate(scenario).failed, <=, 0.01);
        scenario.effect = 0.01;
        g_assert_cmpfloat(simulate(scenario).failed, <=, 0.015);
        scenario.effect = 0.03;
        g_assert_cmpfloat(simulate(scenario).unchanged, <=, 0.01);
    }
}

static void three_percent_is_caught(void)
{
    Rates on_quiet = simulate((Scenario){&quiet, 2000, 1, 0.03});
    Rates on_busy = simulate((Scenario){&busy, 2000, 1, 0.03});
    g_assert_cmpfloat(on_quiet.failed, >=, 0.97);
    g_assert_cmpfloat(on_busy.failed, >=, 0.97);
    g_assert_cmpfloat(on_quiet.median_runs, <=, 40);
    g_assert_cmpfloat(on_busy.median_runs, <=, 80);
}

static void no_change_is_decided_quickly(void)
{
    Rates rates = simulate((Scenario){&quiet, 2000, 1});
    g_assert_cmpfloat(rates.median_runs, <=, 42);
    g_assert_cmpfloat(rates.unchanged, >=, 0.99);
}

static void one_and_a_half_thresholds_is_not_called_unchanged(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(noises); i++)
        g_assert_cmpfloat(simulate((Scenario){noises[i], 1000, 1, 0.03}).unchanged, <=, 0.01);
}

static void doubling_three_runs_in_ten_is_not_called_unchanged(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(noises); i++)
        g_assert_cmpfloat(simulate((Scenario){noises[i], 1000, 1, 1, 0.3}).unchanged, <=, 0.05);
}

static void doubling_a_fifth_of_the_runs_fails(void)
{
    g_assert_cmpfloat(simulate((Scenario){&quiet, 1000, 1, 1, 0.2}).failed, >=, 0.95);
    g_assert_cmpfloat(simulate((Scenario){&busy, 1000, 1, 1, 0.2}).failed, >=, 0.95);
}

static void one_run_in_ten_that_takes_ten_times_as_long_fails_once_it_is_seen(void)
{
    g_assert_cmpfloat(simulate((Scenario){&quiet, 500, 1, 9, 0.1}).failed, >=, 0.8);
}

static void few_pairs_keep_the_promises(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(noises); i++) {
        g_assert_cmpfloat(simulate((Scenario){noises[i], 4000, 1, .scarce = true}).failed, <=,
                          0.01);
        g_assert_cmpfloat(simulate((Scenario){noises[i], 2000, 1, 0.03, .scarce = true}).unchanged,
                          <=, 0.01);
    }
    g_assert_cmpfloat(simulate((Scenario){&every, 400, 200, .scarce = true}).failed, <=, 0.01);
}

static void few_pairs_find_one_slower_metric_among_two_hundred(void)
{
    Rates rates = simulate((Scenario){&quiet, 100, 200, 0.2, .scarce = true, .only_first = true});
    g_assert_cmpfloat(rates.failed, >=, 0.9);
    g_assert_cmpfloat(rates.median_runs, ==, 16);
}

static void closing_cases_keeps_the_promises(void)
{
    g_assert_cmpfloat(simulate((Scenario){&every, 400, 7, .closes = true}).failed, <=, 0.01);
    Scenario few = {&every, 1000, 21, .scarce = true, .closes = true};
    g_assert_cmpfloat(simulate(few).failed, <=, 0.01);
    Scenario slower = {&quiet, 100, 200, 0.2, .scarce = true, .only_first = true, .closes = true};
    g_assert_cmpfloat(simulate(slower).failed, >=, 0.9);
}

/* The reported change leans by -0.35% on this noise. */
static void stopping_early_adds_no_drift_to_the_history(void)
{
    g_assert_cmpfloat(fabs(simulate((Scenario){&wide, 4000, 1}).lean), <, 0.001);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_set_nonfatal_assertions();
    g_assert_nonnull(freopen("/dev/null", "w", stderr)); /* the progress of 100,000 gates */
    ADD_TEST(no_change_fails_at_most_one_run_in_a_hundred);
    ADD_TEST(nor_with_two_hundred_metrics);
    ADD_TEST(a_bias_of_half_the_threshold_seldom_fails);
    ADD_TEST(measuring_again_keeps_the_promises);
    ADD_TEST(three_percent_is_caught);
    ADD_TEST(no_change_is_decided_quickly);
    ADD_TEST(one_and_a_half_thresholds_is_not_called_unchanged);
    ADD_TEST(doubling_three_runs_in_ten_is_not_called_unchanged);
    ADD_TEST(doubling_a_fifth_of_the_runs_fails);
    ADD_TEST(one_run_in_ten_that_takes_ten_times_as_long_fails_once_it_is_seen);
    ADD_TEST(few_pairs_keep_the_promises);
    ADD_TEST(few_pairs_find_one_slower_metric_among_two_hundred);
    ADD_TEST(closing_cases_keeps_the_promises);
    ADD_TEST(stopping_early_adds_no_drift_to_the_history);
    return g_test_run();
}
