/* Whole gates on recorded kernels. Each line of the recording is one process of
 * bench/gpu/many_kernels.py on an H100, with the mean time of each of 200 kernels in nanoseconds.
 * A deal makes pairs of random processes, each with the luck that its kernels shared. It is then
 * gated under every fall of the coins that give the processes their sides, so that its chance of
 * failing is exact. With --verbose this prints the rates. */
#include "gate/kernels/match.h"
#include "gate/verdict/trial.h"
#include "runner/measure/block.h"
#include "tests/unit/test.h"
#include "util/list.h"

#define PROCESSES 56
#define KERNELS 200
#define PAIRS 11 /* the most that a spent budget allows */
#define FALLS (1U << PAIRS)

typedef struct {
    bool turns; /* one batch; otherwise one process at a time, with no time to spare */
    guint deals, kernels;
    double effect; /* on one kernel, which is another in each deal */
} Scenario;

typedef struct {
    double nanoseconds[PROCESSES][KERNELS];
} Recording;

static Recording *recording_load(void)
{
    g_autofree char *text = NULL;
    g_assert_true(g_file_get_contents(FIXTURES "/noise/gpu-kernels.txt", &text, NULL, NULL));
    Recording *recording = g_new(Recording, 1);
    char *at = text;
    for (guint i = 0; i < PROCESSES * KERNELS; i++)
        recording->nanoseconds[i / KERNELS][i % KERNELS] = g_ascii_strtod(at, &at);
    g_assert_cmpstr(at, ==, "\n");
    return recording;
}

/* The kernels from `first` on, of which that one is slower by `effect`. */
static Readings *process_of(const double *nanoseconds, guint first, guint kernels, double effect)
{
    Readings *readings = record_list_new();
    double busy = 0;
    for (guint i = 0; i < kernels; i++) {
        double time = nanoseconds[(first + i) % KERNELS] * (i ? 1 : 1 + effect);
        g_autofree char *name = g_strdup_printf("kernel%u/" SHAPE_ANY, i);
        readings_add(readings, SOURCE_KERNEL, name, MEASURE_KERNEL, time, "ns")->launches.count = 1;
        busy += time;
    }
    readings_add(readings, SOURCE_DEVICE, NULL, MEASURE_BUSY, busy, "ns");
    return readings;
}

typedef struct {
    const Recording *recording;
    Scenario scenario;
    guint first;  /* kernel */
    guint *order; /* of the processes */
} Deal;

/* With an effect, only naming the slower kernel counts, and it may never pass. */
static bool fails(const Deal *deal, Trial *trial)
{
    g_autoptr(GPtrArray) metrics = trial_take_metrics(trial);
    guint gated = 0;
    bool any = false;
    FOR_EACH (const Metric, metric, metrics) {
        bool slower = deal->scenario.effect && g_str_has_prefix(metric->id, "b/kernel0:");
        g_assert_false(slower && metric->verdict == VERDICT_UNCHANGED);
        gated += metric->gated;
        any = any || (metric_fails(metric) && (slower || !deal->scenario.effect));
    }
    g_assert_cmpuint(gated, ==, deal->scenario.kernels);
    return any;
}

/* The highest bit of `fall` is the first pair's coin. `pairs` is set to how many were taken. */
static bool gate_fails(const Deal *deal, guint fall, guint *pairs)
{
    Scenario scenario = deal->scenario;
    GateRules rules = {.gpu_threshold = DEFAULT_GPU_THRESHOLD,
                       .gate = (char *[]){MEASURE_KERNEL, NULL}};
    g_autoptr(Trial) trial =
        trial_new(&(TrialPlan){"b", "b", &rules, NULL, &(Account){FALSE_ALARM_BUDGET}});
    for (*pairs = 0; !trial_finished(trial); ++*pairs) {
        g_assert_cmpuint(*pairs, <, PAIRS);
        guint coin = fall >> (PAIRS - 1 - *pairs) & 1, at = SIDE_COUNT * *pairs;
        const double *ours = deal->recording->nanoseconds[deal->order[at + coin]];
        const double *theirs = deal->recording->nanoseconds[deal->order[at + !coin]];
        g_autoptr(Readings) base = process_of(ours, deal->first, scenario.kernels, 0);
        g_autoptr(Readings) head =
            process_of(theirs, deal->first, scenario.kernels, scenario.effect);
        g_assert_true(trial_add(trial, base, head, coin, NULL));
        if (!scenario.turns)
            g_assert_true(trial_look(trial, (Room){0}, NULL));
        else if (trial_pairs(trial) == USUAL_PAIRS)
            g_assert_true(trial_look(trial, (Room){0, USUAL_PAIRS, USUAL_PAIRS}, NULL));
    }
    return fails(deal, trial);
}

/* A gate that ends early stands for every fall that starts in the same way. With an effect, the
 * coins hardly matter, and one fall is tried. */
static double chance_of_failing(const Deal *deal)
{
    guint failing = 0, pairs;
    if (deal->scenario.effect)
        return gate_fails(deal, 0, &pairs);
    for (guint fall = 0; fall < FALLS; fall += FALLS >> pairs)
        failing += gate_fails(deal, fall, &pairs) ? FALLS >> pairs : 0;
    return (double)failing / FALLS;
}

static double failing_share(Scenario scenario)
{
    g_autofree Recording *recording = recording_load();
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    double share = 0;
    for (guint number = 0; number < scenario.deals; number++) {
        g_autofree guint *order = shuffled(PROCESSES, random);
        Deal deal = {recording, scenario, number * KERNELS / scenario.deals, order};
        share += chance_of_failing(&deal) / scenario.deals;
    }
    g_test_message("%s, %u kernels, effect %g, %u deals: %.2f%% fail",
                   scenario.turns ? "in turns" : "few pairs", scenario.kernels, scenario.effect,
                   scenario.deals, 100 * share);
    return share;
}

static void no_change_fails_at_most_one_run_in_a_hundred(void)
{
    for (int turns = 0; turns <= 1; turns++) {
        g_assert_cmpfloat(failing_share((Scenario){turns, 20, 1}), <=, 0.01);
        g_assert_cmpfloat(failing_share((Scenario){turns, 1, KERNELS}), <=, 0.01);
    }
}

/* Some of these kernels vary by over 2%, which ten pairs leave inconclusive. */
static void one_slower_kernel_among_two_hundred_is_mostly_named(void)
{
    for (int turns = 0; turns <= 1; turns++)
        g_assert_cmpfloat(failing_share((Scenario){turns, 50, KERNELS, 0.05}), >=, 0.7);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(no_change_fails_at_most_one_run_in_a_hundred);
    ADD_TEST(one_slower_kernel_among_two_hundred_is_mostly_named);
    return g_test_run();
}
