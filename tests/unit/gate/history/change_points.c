/* Seeded histories, of which a known share may be misjudged. */
#include "gate/history/change_points.h"

#include <math.h>

#define TRIES 200
#define THOROUGH_TRIES 2000 /* with -m thorough */

typedef double Noise(GRand *random, double *state);

static double normal(GRand *random)
{
    return sqrt(-2 * log(1 - g_rand_double(random))) * cos(2 * G_PI * g_rand_double(random));
}

static double spike(GRand *random, double share)
{
    return g_rand_double(random) < share ? g_rand_double_range(random, 0.05, 0.5) : 0;
}

static double silent(GRand *random G_GNUC_UNUSED, double *state G_GNUC_UNUSED)
{
    return 0;
}

static double quiet(GRand *random, double *state G_GNUC_UNUSED)
{
    return 0.002 * normal(random);
}

static double spiky(GRand *random, double *state G_GNUC_UNUSED)
{
    return 0.01 * normal(random) + spike(random, 0.02);
}

static double very_spiky(GRand *random, double *state G_GNUC_UNUSED)
{
    return 0.01 * normal(random) + spike(random, 0.10);
}

/* Student's t with two degrees of freedom. */
static double heavy_tailed(GRand *random, double *state G_GNUC_UNUSED)
{
    return 0.007 * normal(random) / sqrt(-log(1 - g_rand_double(random)));
}

static double skewed(GRand *random, double *state G_GNUC_UNUSED)
{
    return 0.005 * exp(normal(random));
}

static double quantised(GRand *random, double *state G_GNUC_UNUSED)
{
    return 0.02 * round(0.2 + 0.3 * normal(random));
}

static double two_speeds(GRand *random, double *state G_GNUC_UNUSED)
{
    return 0.002 * normal(random) + (g_rand_double(random) < 0.3 ? 0.2 : 0);
}

/* The state counts the commits. */
static double turning_noisy(GRand *random, double *state)
{
    return (++*state < 100 ? 0.005 : 0.03) * normal(random);
}

static double calming_down(GRand *random, double *state)
{
    return (++*state < 140 ? 0.1 : 0.005) * normal(random);
}

static double wander(GRand *random, double *state, double correlation)
{
    *state = correlation * *state + sqrt(1 - correlation * correlation) * normal(random);
    return 0.01 * *state + spike(random, 0.02);
}

static double wandering(GRand *random, double *state)
{
    return wander(random, state, 0.5);
}

static double slowly_wandering(GRand *random, double *state)
{
    return wander(random, state, 0.8);
}

static double walking(GRand *random, double *state)
{
    *state += normal(random);
    return 0.003 * *state;
}

/* From point `at`, each of `length` commits moves the code or the machine by `size`. */
typedef struct {
    guint at, length;
    double size;
} Cause;

typedef struct {
    const char *name;
    size_t count;
    Noise *noise; /* the machine's, which both sides of a run share */
    Cause code, machine;
    bool paired;
    double pair_noise;
    double least_right; /* the share of tries */
    Cause more_code;
} Scenario;

static double effect(const Cause *cause, guint index)
{
    return pow(1 + cause->size, index < cause->at ? 0 : MIN(index - cause->at + 1, cause->length));
}

static double code_at(const Scenario *scenario, guint index)
{
    return effect(&scenario->code, index) * effect(&scenario->more_code, index);
}

static const char *commit_name(guint index)
{
    g_autofree char *name = g_strdup_printf("%x", index);
    return g_intern_string(name);
}

static void simulate(const Scenario *scenario, GRand *random, Series *series)
{
    double state = normal(random);
    for (guint i = 0; i < scenario->count; i++) {
        double machine = 100 * effect(&scenario->machine, i) * exp(scenario->noise(random, &state));
        double own = exp(scenario->pair_noise * normal(random));
        Point point = {commit_name(i), .code = i, .position = i + 1,
                       .value = machine * code_at(scenario, i) * own};
        point.base = point.change = point.low = point.high = NAN;
        if (scenario->paired && i > 0) {
            point.base_commit = commit_name(i - 1);
            point.base = machine * code_at(scenario, i - 1);
            point.unbiased = point.change = point.value / point.base - 1;
            point.low = point.change - 2 * scenario->pair_noise;
            point.high = point.change + 2 * scenario->pair_noise;
            point.decided = fabs(point.change) > fmax(0.02, 3.5 * scenario->pair_noise);
        }
        g_array_append_val(series->points, point);
    }
    series_chain(series);
}

static bool names(const Change *change, const Cause *cause, ChangeKind kind)
{
    double size = effect(cause, G_MAXINT) - 1;
    int slack = cause->length > 1 ? (int)cause->length / 2 : 1;
    return change->kind == kind && abs((int)change->index - (int)cause->at) <= slack &&
           fabs(change->change / size - 1) < 0.4;
}

/* Right is every cause, once, and nothing else. */
static bool judged_right(const Scenario *scenario, const GArray *changes)
{
    ChangeKind of_code = scenario->code.length > 1 ? CHANGE_DRIFT : CHANGE_STEP;
    guint code = 0, machine = 0;
    for (guint i = 0; i < changes->len; i++) {
        code += names(&g_array_index(changes, Change, i), &scenario->code, of_code);
        machine += names(&g_array_index(changes, Change, i), &scenario->machine, CHANGE_MACHINE);
    }
    return code == (scenario->code.length > 0) && machine == (scenario->machine.length > 0) &&
           changes->len == code + machine;
}

static void test_scenario(const void *data)
{
    const Scenario *scenario = data;
    guint tries = g_test_thorough() ? THOROUGH_TRIES : TRIES, right = 0;
    g_autoptr(GRand) random = g_rand_new_with_seed(g_str_hash(scenario->name));
    for (guint try = 0; try < tries; try++) {
        g_autoptr(GArray) points = g_array_new(FALSE, FALSE, sizeof(Point));
        Series series = {.points = points};
        simulate(scenario, random, &series);
        g_autoptr(GArray) changes = changes_find(&series, DEFAULT_SMALLEST_CHANGE);
        right += judged_right(scenario, changes);
    }
    g_test_message("%s: %u of %u right", scenario->name, right, tries);
    if (right < scenario->least_right * tries)
        g_test_fail();
}

/* The changes in levels that each last for 20 points, with no noise. */
static GArray *changes_of(const double *levels, guint count, Better better)
{
    g_autoptr(GArray) points = g_array_new(FALSE, FALSE, sizeof(Point));
    for (guint i = 0; i < 20 * count; i++) {
        Point point = {commit_name(i), .code = i, .value = levels[i / 20]};
        g_array_append_val(points, point);
    }
    Series series = {.better = better, .points = points};
    series_chain(&series);
    return changes_find(&series, DEFAULT_SMALLEST_CHANGE);
}

static void test_a_regression_stands_until_it_is_taken_back(void)
{
    static const struct {
        Better better;
        double levels[4];
        const char *expected;
    } cases[] = {
        {BETTER_LOWER, {100, 125, 121, 121}, "worse 21, better -3"},
        {BETTER_LOWER, {100, 116, 100, 100}, "fixed at 40, better -14"},
        {BETTER_LOWER, {100, 120, 110, 100}, "fixed at 60, better -8, better -9"},
        {BETTER_LOWER, {100, 110, 132, 120}, "fixed at 60, worse 20, better -9"},
        {BETTER_LOWER, {100, 110, 132, 104}, "worse 4, fixed at 60, better -21"},
        {BETTER_LOWER, {100, 50, 55, 55}, "better -50, worse 10"},
        {BETTER_HIGHER, {100, 50, 80, 80}, "worse -20, better 60"},
        {BETTER_LOWER, {0, 3, 0, 0}, "fixed at 40, better -100"},
        {BETTER_UNKNOWN, {100, 200, 100, 100}, "moved 100, moved -50"},
        {BETTER_LOWER, {100, 100.7, 101.4, 102.1}, "worse 2"},
    };
    for (size_t c = 0; c < G_N_ELEMENTS(cases); c++) {
        g_autoptr(GArray) changes = changes_of(cases[c].levels, 4, cases[c].better);
        g_autoptr(GString) said = g_string_new(NULL);
        for (guint i = 0; i < changes->len; i++) {
            const Change *change = &g_array_index(changes, Change, i);
            bool fixed = change->outcome == OUTCOME_FIXED;
            g_string_append_printf(said, "%s%s %s%.0f", i ? ", " : "",
                                   change_outcome_names[change->outcome], fixed ? "at " : "",
                                   fixed ? change->fixed_at : 100 * change->remaining);
        }
        g_assert_cmpstr(said->str, ==, cases[c].expected);
    }
}

static void test_a_step_shows_within_a_drift(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GArray) points = g_array_new(FALSE, FALSE, sizeof(Point));
    Series series = {.points = points};
    simulate(&(Scenario){"", 120, spiky, {1, 119, 0.004}, {70, 1, 0.2}}, random, &series);
    g_autoptr(GArray) changes = changes_find(&series, DEFAULT_SMALLEST_CHANGE);
    g_assert_cmpuint(changes->len, ==, 3);
    const Change *early = &g_array_index(changes, Change, 0), *step = early + 1, *late = early + 2;
    g_assert_true(early->kind == CHANGE_DRIFT && early->index == 0 && late->last == 119);
    g_assert_cmpfloat_with_epsilon((1 + early->change) * (1 + late->change), pow(1.004, 119), 0.03);
    g_assert_true(step->kind == CHANGE_STEP && step->index == 70);
    g_assert_cmpfloat_with_epsilon(step->change, 0.2, 0.02);
}

static void test_close_steps_are_never_lost(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (guint try = 0; try < TRIES; try++) {
        g_autoptr(GArray) points = g_array_new(FALSE, FALSE, sizeof(Point));
        Series series = {.points = points};
        simulate(&(Scenario){"", 200, spiky, {100, 1, 0.05}, {102 + try % 4, 1, 0.05}}, random,
                 &series);
        g_autoptr(GArray) changes = changes_find(&series, DEFAULT_SMALLEST_CHANGE);
        double total = 1;
        for (guint i = 0; i < changes->len; i++)
            total *= 1 + g_array_index(changes, Change, i).change;
        g_assert_cmpfloat_with_epsilon(total, 1.05 * 1.05, 0.02);
    }
}

/* One or two steps of the code, of any size and distance, on a machine that never changes. */
static Scenario draw_steps(GRand *random, const Scenario *setting)
{
    static const double sizes[] = {0.25, 0.10, 0.05, 0.03, -0.03, -0.05, -0.20};
    Scenario scenario = *setting;
    guint at = g_rand_int_range(random, 1, (gint32)scenario.count);
    scenario.code = (Cause){at, 1, sizes[g_rand_int_range(random, 0, G_N_ELEMENTS(sizes))]};
    scenario.more_code = (Cause){at + g_rand_int_range(random, 1, 12), g_rand_boolean(random),
                                 sizes[g_rand_int_range(random, 0, G_N_ELEMENTS(sizes))]};
    return scenario;
}

static guint count_invented(const Scenario *setting, guint tries)
{
    guint invented = 0;
    g_autoptr(GRand) random = g_rand_new_with_seed(g_str_hash(setting->name));
    for (guint try = 0; try < tries; try++) {
        g_autoptr(GArray) points = g_array_new(FALSE, FALSE, sizeof(Point));
        Series series = {.points = points};
        Scenario scenario = draw_steps(random, setting);
        simulate(&scenario, random, &series);
        g_autoptr(GArray) changes = changes_find(&series, DEFAULT_SMALLEST_CHANGE);
        bool any = false;
        for (guint i = 0; i < changes->len; i++)
            any |= g_array_index(changes, Change, i).kind == CHANGE_MACHINE;
        invented += any;
    }
    g_test_message("%s: a machine's change in %u of %u", setting->name, invented, tries);
    return invented;
}

static void test_no_machine_is_invented(void)
{
    static const Scenario settings[] = {
        {"exact", 40, silent, .paired = true, 0},
        {"silent", 40, silent, .paired = true, 0.003},
        {"quiet", 40, quiet, .paired = true, 0.005},
        {"quiet-with-noisy-pairs", 60, quiet, .paired = true, 0.01},
        {"young", 12, quiet, .paired = true, 0.005},
        {"spiky", 100, spiky, .paired = true, 0.003},
        {"spiky-with-noisy-pairs", 100, spiky, .paired = true, 0.01},
        {"wandering", 100, wandering, .paired = true, 0.005},
    };
    guint tries = g_test_thorough() ? THOROUGH_TRIES : TRIES, invented = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++)
        invented += count_invented(&settings[i], tries);
    g_assert_cmpuint(100 * invented, <=, tries * G_N_ELEMENTS(settings));
}

#define STEP(at, size)                                                                             \
    {                                                                                              \
        at, 1, size                                                                                \
    }
#define DRIFT(at)                                                                                  \
    {                                                                                              \
        at, 30, 0.005                                                                              \
    }

static const Scenario scenarios[] = {
    {"flat/spikes-are-no-change", 200, spiky, .least_right = 0.99},
    {"flat/many-spikes", 200, very_spiky, .least_right = 0.99},
    {"flat/heavy-tails", 200, heavy_tailed, .least_right = 0.99},
    {"flat/skewed", 200, skewed, .least_right = 0.99},
    {"flat/quantised", 200, quantised, .least_right = 0.99},
    {"flat/two-speeds", 200, two_speeds, .least_right = 0.99},
    {"flat/autocorrelated", 200, wandering, .least_right = 0.99},
    {"flat/strongly-autocorrelated", 200, slowly_wandering, .least_right = 0.99},
    {"flat/short-and-autocorrelated", 60, slowly_wandering, .least_right = 0.98},
    {"flat/calming-down", 200, calming_down, .least_right = 0.99},
    {"flat/turning-noisy", 200, turning_noisy, .least_right = 0.99},
    {"flat/long", 1000, spiky, .least_right = 0.99},
    {"flat/short", 8, spiky, .least_right = 0.99},
    {"flat/fairly-short", 20, spiky, .least_right = 0.99},
    {"flat/short-quantised", 20, quantised, .least_right = 0.97},
    {"flat/short-two-speeds", 30, two_speeds, .least_right = 0.97},
    {"flat/one-point", 1, spiky, .least_right = 1},
    {"step/is-placed-within-a-commit", 200, spiky, STEP(120, 0.05), .least_right = 0.95},
    {"step/down", 200, spiky, STEP(40, -0.05), .least_right = 0.95},
    {"step/recent", 200, spiky, STEP(194, 0.05), .least_right = 0.90},
    {"step/three-commits-old", 200, spiky, STEP(197, 0.30), .least_right = 0.85},
    {"step/near-the-start", 200, spiky, STEP(4, 0.05), .least_right = 0.90},
    {"step/small", 200, spiky, STEP(100, 0.025), .least_right = 0.80},
    {"step/many-spikes", 200, very_spiky, STEP(100, 0.05), .least_right = 0.95},
    {"step/heavy-tails", 200, heavy_tailed, STEP(100, 0.05), .least_right = 0.95},
    {"step/quantised", 200, quantised, STEP(100, 0.06), .least_right = 0.95},
    {"step/autocorrelated", 200, wandering, STEP(100, 0.05), .least_right = 0.95},
    {"step/short", 20, spiky, STEP(10, 0.10), .least_right = 0.90},
    {"step/very-short", 8, spiky, STEP(4, 0.30), .least_right = 0.90},
    {"step/after-a-noisy-past", 170, calming_down, STEP(156, 0.12), .least_right = 0.95},
    {"step/small-after-a-noisy-past", 200, calming_down, STEP(186, 0.04), .least_right = 0.90},
    {"step/in-a-random-walk", 40, walking, STEP(20, 0.20), .least_right = 0.95},
    {"step/without-noise", 6, silent, STEP(3, 0.02), .least_right = 1},
    {"drift/is-not-a-staircase", 200, spiky, DRIFT(100), .least_right = 0.95},
    {"drift/under-way", 130, spiky, DRIFT(100), .least_right = 0.95},
    {"drift/alone", 31, spiky, DRIFT(1), .least_right = 0.90},
    {"drift/without-noise", 90, silent, DRIFT(30), .least_right = 1},
    {"paired/flat", 200, spiky, .paired = true, 0.003, 0.99},
    {"paired/flat-on-a-fickle-machine", 200, two_speeds, .paired = true, 0.003, 0.99},
    {"paired/flat-with-noisy-pairs", 200, spiky, .paired = true, 0.01, 0.99},
    {"paired/step-with-noisy-pairs", 200, spiky, STEP(100, 0.05), .paired = true, 0.01, 0.80},
    {"paired/machine-with-noisy-pairs", 200, spiky, {0}, STEP(100, 0.08), true, 0.01, 0.90},
    {"paired/flat-short-and-noisy", 6, silent, .paired = true, 0.03, 0.98},
    {"paired/flat-and-short", 12, spiky, .paired = true, 0.003, 0.98},
    {"paired/step", 200, spiky, STEP(100, 0.05), .paired = true, 0.003, 0.98},
    {"paired/step-at-the-last-commit", 3, silent, STEP(2, 0.05), .paired = true, 0.003, 1},
    {"paired/step-under-machine-noise", 200, two_speeds, STEP(100, 0.03), .paired = true, 0.003,
     0.95},
    {"paired/drift", 200, spiky, DRIFT(100), .paired = true, 0.003, 0.95},
    {"paired/drift-under-machine-noise", 200, two_speeds, DRIFT(100), .paired = true, 0.003, 0.93},
    {"paired/drift-without-noise", 31, silent, DRIFT(1), .paired = true, 0, 1},
    {"paired/machine-is-not-blamed-on-code", 200, spiky, {0}, STEP(100, 0.10), true, 0.003, 0.97},
    {"paired/machine-in-a-short-history", 4, silent, {0}, STEP(3, 0.20), true, 0.003, 1},
    {"paired/machine-drifts", 200, spiky, {0}, DRIFT(100), true, 0.003, 0.90},
    {"paired/both", 200, spiky, STEP(60, 0.05), STEP(140, -0.10), true, 0.003, 0.95},
    {"paired/both-at-once", 200, spiky, STEP(100, 0.05), STEP(100, 0.20), true, 0.003, 0.95},
};

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(scenarios); i++) {
        g_autofree char *path = g_strconcat("/changes/", scenarios[i].name, NULL);
        g_test_add_data_func(path, &scenarios[i], test_scenario);
    }
    g_test_add_func("/changes/paired/no-machine-is-invented", test_no_machine_is_invented);
    g_test_add_func("/changes/step/close-ones-are-never-lost", test_close_steps_are_never_lost);
    g_test_add_func("/changes/step/shows-within-a-drift", test_a_step_shows_within_a_drift);
    g_test_add_func("/changes/outcomes", test_a_regression_stands_until_it_is_taken_back);
    return g_test_run();
}
