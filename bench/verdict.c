/* The time that the verdict alone takes over many metrics, without reading or storing them. */
#include "gate/verdict/trial.h"
#include "util/list.h"

#include <math.h>
#include <stdio.h>

#define METRICS 2000

static Readings *noisy_readings(GRand *random, double noise)
{
    Readings *readings = record_list_new();
    for (int i = 0; i < METRICS; i++) {
        g_autofree char *name = g_strdup_printf("m%d", i);
        double normal =
            sqrt(-2 * log1p(-g_rand_double(random))) * cos(2 * G_PI * g_rand_double(random));
        readings_add(readings, SOURCE_HARNESS, name, "time", exp(noise * normal), UNIT_SECONDS);
    }
    return readings;
}

static void time_verdict(double noise)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    GateRules rules = {.threshold = DEFAULT_THRESHOLD};
    Account account = account_open(1, SIDE_COUNT);
    g_autoptr(Trial) trial = trial_new(&(TrialPlan){"b", "b", &rules, NULL, &account});
    gint64 spent = 0;
    int pairs = 0;
    for (; !trial_finished(trial); pairs++) {
        g_autoptr(Readings) base = noisy_readings(random, noise);
        g_autoptr(Readings) head = noisy_readings(random, noise);
        gint64 start = g_get_monotonic_time();
        trial_add(trial, base, head, pairs % 2, NULL);
        trial_look(trial, ENDLESS_ROOM, NULL);
        spent += g_get_monotonic_time() - start;
    }
    printf("%d metrics, %.1f%% noise: %d pairs, %.2f s in the verdict alone\n", METRICS,
           noise * 100, pairs, (double)spent / G_USEC_PER_SEC);
}

int main(void)
{
    const double noises[] = {0.005, 0.01, 0.02, 0.1};
    for (size_t i = 0; i < G_N_ELEMENTS(noises); i++)
        time_verdict(noises[i]);
    return 0;
}
