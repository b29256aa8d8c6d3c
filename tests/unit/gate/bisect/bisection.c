#include "gate/bisect/bisection.h"

#include "tests/unit/test.h"

#include <math.h>

#define LAST 64

/* A line of commits, and a gate that measures them with a normal error. */
typedef struct {
    double slowdown[LAST + 1]; /* that each commit adds */
    bool broken[LAST + 1];
    double error; /* the standard error of a measurement */
    Better better;
    guint patience; /* the measurement at which the user gives up */
    guint32 seed;

    GRand *random;
    GPtrArray *taken;
    Bisection found;
} World;

static void world_clear(World *world)
{
    g_clear_pointer(&world->random, g_rand_free);
    g_clear_pointer(&world->taken, g_ptr_array_unref);
    bisection_clear(&world->found);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(World, world_clear)

static double normal(GRand *random)
{
    return sqrt(-2 * log(1 - g_rand_double(random))) * cos(2 * G_PI * g_rand_double(random));
}

static const Metric *measure(Span span, double threshold, void *data, GError **error)
{
    World *world = data;
    g_assert_cmpuint(span.good, <, span.bad);
    g_assert_false(world->broken[span.good]);
    Metric *metric = record_append(world->taken, &metric_type);
    if (world->taken->len == world->patience)
        fail(error, "cancelled");
    if (*error || world->broken[span.bad])
        return NULL;

    double size = world->error * normal(world->random);
    for (guint commit = span.good + 1; commit <= span.bad; commit++)
        size += log1p(world->slowdown[commit]);
    metric->better = world->better;
    metric->threshold = isnan(threshold) ? 0.02 : threshold;
    metric->change = expm1(world->better == BETTER_HIGHER ? -size : size);
    if (size > 2.6 * world->error && metric_worsening(metric) >= metric->threshold)
        metric->verdict = VERDICT_REGRESSION;
    else if (size + 2.1 * world->error < metric->threshold)
        metric->verdict = VERDICT_UNCHANGED;
    return metric;
}

static bool try_search(World *world, GError **error)
{
    world->random = g_rand_new_with_seed(world->seed);
    world->taken = record_list_new();
    return bisection_run(&world->found, LAST, VERDICT_REGRESSION, measure, world, error);
}

/* The suspects, as "9..10 39..40". */
static char *search(World *world)
{
    g_assert_true(try_search(world, NULL));
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < world->found.suspects->len; i++) {
        const Suspect *suspect = &g_array_index(world->found.suspects, Suspect, i);
        g_string_append_printf(text, "%s%u..%u%s", i ? " " : "", suspect->span.good,
                               suspect->span.bad, suspect->untestable ? " untestable" : "");
    }
    return g_string_free(text, FALSE);
}

#define assert_suspects(world, expected)                                                           \
    do {                                                                                           \
        g_autofree char *suspects = search(world);                                                 \
        g_assert_cmpstr(suspects, ==, expected);                                                   \
    } while (0)

static void finds_a_step_anywhere_in_eight_measurements(void)
{
    for (guint culprit = 1; culprit <= LAST; culprit++) {
        g_auto(World) world = {.better = culprit % 2 ? BETTER_LOWER : BETTER_HIGHER};
        world.slowdown[culprit] = culprit % 3 ? 0.05 : 9;
        g_autofree char *expected = g_strdup_printf("%u..%u", culprit - 1, culprit);
        assert_suspects(&world, expected);
        g_assert_cmpuint(world.taken->len, ==, 8);
    }
}

static void blames_nobody_for_an_improvement(void)
{
    g_auto(World) world = {.slowdown[20] = -0.1};
    assert_suspects(&world, "");
    g_assert_cmpuint(world.taken->len, ==, 1);
}

static void finds_every_step_that_counts(void)
{
    g_auto(World) world = {.slowdown = {[10] = 0.03, [25] = 0.005, [40] = 0.1, [41] = 0.05}};
    assert_suspects(&world, "9..10 39..40 40..41");
}

static void names_the_range_of_a_gradual_slowdown(void)
{
    g_auto(World) world = {.slowdown = {[30] = 0.01, 0.01, 0.01, 0.01, 0.01}};
    assert_suspects(&world, "29..34");
}

static void steps_over_a_broken_stretch_without_trying_all_of_it(void)
{
    g_auto(World) world = {.slowdown[50] = 0.05};
    for (guint commit = 10; commit <= 44; commit++)
        world.broken[commit] = true;
    assert_suspects(&world, "49..50");
    g_assert_cmpuint(world.taken->len, <=, 10);
}

static void names_a_range_when_the_culprit_is_among_broken_commits(void)
{
    g_auto(World) world = {.slowdown[21] = 0.05, .broken = {[20] = true, true, true}};
    assert_suspects(&world, "19..23 untestable");
}

static void gives_up_on_a_long_broken_stretch_once_its_edges_are_known(void)
{
    g_auto(World) world = {.slowdown[30] = 0.05};
    for (guint commit = 5; commit < 60; commit++)
        world.broken[commit] = true;
    assert_suspects(&world, "4..60 untestable");
    g_assert_cmpuint(world.taken->len, <=, 20);
}

static void measures_nothing_more_after_an_error(void)
{
    g_auto(World) world = {.slowdown[30] = 0.05, .patience = 3};
    g_autoptr(GError) error = NULL;
    g_assert_false(try_search(&world, &error));
    g_assert_cmpstr(error->message, ==, "cancelled");
    g_assert_cmpuint(world.taken->len, ==, 3);
}

typedef struct {
    guint found, wronged;
} Score;

/* Of 1,000 searches, those that name the culprit, and those with a suspect that leaves it out. */
static Score score(double slowdown, double error)
{
    Score score = {0};
    for (guint32 seed = 0; seed < 1000; seed++) {
        guint culprit = 1 + seed % LAST;
        g_auto(World) world = {.error = error, .seed = seed};
        world.slowdown[culprit] = slowdown;
        g_assert_true(try_search(&world, NULL));
        for (guint i = 0; i < world.found.suspects->len; i++) {
            Span span = g_array_index(world.found.suspects, Suspect, i).span;
            if (slowdown == 0 || culprit <= span.good || culprit > span.bad)
                score.wronged++;
            else if (span.good + 1 == span.bad)
                score.found++;
        }
    }
    g_test_message("found %u, wronged %u", score.found, score.wronged);
    return score;
}

static void finds_five_percent_through_an_error_of_one(void)
{
    Score result = score(0.05, 0.01);
    g_assert_cmpuint(result.found, >=, 980);
    g_assert_cmpuint(result.wronged, <=, 10);
}

static void says_less_and_stays_right_in_heavy_noise(void)
{
    g_assert_cmpuint(score(0.05, 0.025).wronged, <=, 20);
}

static void blames_nobody_for_noise(void)
{
    g_assert_cmpuint(score(0, 0.01).wronged, <=, 2);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(finds_a_step_anywhere_in_eight_measurements);
    ADD_TEST(blames_nobody_for_an_improvement);
    ADD_TEST(finds_every_step_that_counts);
    ADD_TEST(names_the_range_of_a_gradual_slowdown);
    ADD_TEST(steps_over_a_broken_stretch_without_trying_all_of_it);
    ADD_TEST(names_a_range_when_the_culprit_is_among_broken_commits);
    ADD_TEST(gives_up_on_a_long_broken_stretch_once_its_edges_are_known);
    ADD_TEST(measures_nothing_more_after_an_error);
    ADD_TEST(finds_five_percent_through_an_error_of_one);
    ADD_TEST(says_less_and_stays_right_in_heavy_noise);
    ADD_TEST(blames_nobody_for_noise);
    return g_test_run();
}
