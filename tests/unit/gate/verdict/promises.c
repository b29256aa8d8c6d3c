/* The verdict's promises, on whole simulated gates: each process takes the next value of a recorded
 * or synthetic noise, and head's is multiplied by the effect. With --verbose it prints the rates.
 */
#include "gate/verdict/statistics.h"
#include "gate/verdict/trial.h"
#include "tests/unit/test.h"
#include "util/list.h"

#include <math.h>

#define SYNTHETIC_LENGTH 20000
#define WARM_UPS 2
#define ROOM 220 /* pairs: the default budget, for a process of 0.14 s */

typedef struct {
    const char *name;
    double (*sample)(guint time, GRand *random); /* NULL for a recording */
} Noise;

static double jitter(GRand *random, double size)
{
    return exp(size * sqrt(-2 * log(1 - g_rand_double(random))) *
               cos(2 * G_PI * g_rand_double(random)));
}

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
    Readings *readings[SIDE_COUNT];
} Simulation;

static void run_process(Simulation *simulation, Side side, const guint *starts, guint time)
{
    const Scenario *scenario = &simulation->scenario;
    bool hit = side == SIDE_HEAD &&
               (scenario->struck == 0 || g_rand_double(simulation->random) < scenario->struck);
    for (guint metric = 0; metric < scenario->metrics; metric++) {
        const GArray *noise = simulation->noises->pdata[metric % simulation->noises->len];
        Reading *reading = simulation->readings[side]->pdata[metric];
        reading->value = g_array_index(noise, double, (starts[metric] + time) % noise->len) *
                         (hit && !(metric && scenario->only_first) ? 1 + scenario->effect : 1);
    }
}

static GPtrArray *run_gate(Simulation *simulation, double *runs)
{
    GateRules rules = {.threshold = DEFAULT_THRESHOLD};
    g_autoptr(Trial) trial = trial_new(&(TrialPlan){"b", "b", &rules, NULL, FALSE_ALARM_BUDGET,
                                                    .closes_cases = simulation->scenario.closes});
    g_autofree guint *starts = g_new(guint, simulation->scenario.metrics);
    for (guint metric = 0; metric < simulation->scenario.metrics; metric++)
        starts[metric] = g_rand_int_range(simulation->random, 0, G_MAXINT32);

    Room room = simulation->scenario.scarce ? (Room){0} : (Room){ROOM, ROOM, ROOM};
    guint time = WARM_UPS;
    for (; !trial_finished(trial); time += 2) {
        Side first = g_rand_boolean(simulation->random) ? SIDE_BASE : SIDE_HEAD;
        FOR_EACH_SIDE (side)
            run_process(simulation, side, starts, time + (side != first));
        g_assert_true(trial_add(trial, simulation->readings[SIDE_BASE],
                                simulation->readings[SIDE_HEAD], first, NULL));
        g_assert_true(trial_look(trial, room, NULL));
    }
    *runs = time;
    return trial_take_metrics(trial);
}

static Simulation simulation_of(Scenario scenario)
{
    Simulation simulation = {scenario,
                             g_rand_new_with_seed(1),
                             g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
                             {record_list_new(), record_list_new()}};
    for (size_t i = 0; i < G_N_ELEMENTS(noises); i++) {
        if (scenario.noise == noises[i] || scenario.noise == &every)
            g_ptr_array_add(simulation.noises, noise_values(noises[i], simulation.random));
    }
    for (guint metric = 0; metric < scenario.metrics; metric++) {
        g_autofree char *name = g_strdup_printf("m%u", metric);
        FOR_EACH_SIDE (side)
            readings_add(simulation.readings[side], SOURCE_HARNESS, name, "time", 0, UNIT_SECONDS);
    }
    return simulation;
}

static void simulation_clear(Simulation *simulation)
{
    g_rand_free(simulation->random);
    g_ptr_array_unref(simulation->noises);
    FOR_EACH_SIDE (side)
        g_ptr_array_unref(simulation->readings[side]);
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
            counts[metric->verdict]++;
        failed += counts[VERDICT_REGRESSION] > 0;
        unchanged += counts[VERDICT_UNCHANGED] == metrics->len;
        inconclusive += counts[VERDICT_INCONCLUSIVE] > 0;
    }
    values_sort(runs, scenario.gates);
    double gates = scenario.gates;
    Rates rates = {failed / gates, unchanged / gates, inconclusive / gates,
                   sorted_median(runs, scenario.gates), lean};
    g_test_message(
        "%s%s, %u metrics, effect %g on %g: failed %.2f%%, unchanged %.2f%%, inconclusive "
        "%.2f%%, median runs %g, of %u gates",
        scenario.noise->name, scenario.scarce ? " with few pairs" : "", scenario.metrics,
        scenario.effect, scenario.struck ? scenario.struck : 1, rates.failed * 100,
        rates.unchanged * 100, rates.inconclusive * 100, rates.median_runs, scenario.gates);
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

static void three_percent_is_caught(void)
{
    Rates on_quiet = simulate((Scenario){&quiet, 2000, 1, 0.03});
    Rates on_busy = simulate((Scenario){&busy, 2000, 1, 0.03});
    g_assert_cmpfloat(on_quiet.failed, >=, 0.99);
    g_assert_cmpfloat(on_busy.failed, >=, 0.95);
    g_assert_cmpfloat(on_quiet.median_runs, <=, 32);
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
    ADD_TEST(no_change_fails_at_most_one_run_in_a_hundred);
    ADD_TEST(nor_with_two_hundred_metrics);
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
