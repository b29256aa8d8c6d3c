#include "gate/verdict/judge.h"

#include "tests/unit/test.h"

static Metric *metric_new(void)
{
    Metric *metric = record_new(&metric_type);
    metric->unit = g_strdup(UNIT_SECONDS);
    metric->better = BETTER_LOWER;
    metric->gated = true;
    metric->threshold = 0.02;
    return metric;
}

static void add_pairs(Metric *metric, guint count, double head)
{
    for (guint pair = 0; pair < count; pair++)
        metric_add_pair(metric, 1, head, pair % 2);
}

static void look(Metric *metric, Looks *looks)
{
    looks->taken[looks->count++] = (Look){.pairs = metric->samples.first->len, .each = 0.005};
    metric_judge(metric, looks);
}

static void a_regression_is_no_longer_said_to_be_under_the_threshold(void)
{
    g_autoptr(Metric) metric = metric_new();
    Looks looks = {0};
    add_pairs(metric, 10, 1.01);
    look(metric, &looks);
    g_assert_cmpstr(metric->note, ==, "slower, under threshold");
    add_pairs(metric, 34, 1.1);
    look(metric, &looks);
    g_assert_cmpint(metric->verdict, ==, VERDICT_REGRESSION);
    g_assert_null(metric->note);
}

static void medians_are_no_longer_said_to_be_means(void)
{
    g_autoptr(Metric) metric = metric_new();
    Looks looks = {0};
    add_pairs(metric, 80, 0.999);
    add_pairs(metric, 20, 2);
    look(metric, &looks);
    g_assert_true(g_str_has_prefix(metric->note, "these are means"));
    add_pairs(metric, 120, 2);
    look(metric, &looks);
    g_assert_cmpfloat(metric->value[SIDE_HEAD], ==, 2);
    g_assert_null(metric->note);
}

static void a_note_from_elsewhere_outlasts_a_look(void)
{
    g_autoptr(Metric) metric = metric_new();
    Looks looks = {0};
    add_pairs(metric, 10, 1.01);
    look(metric, &looks);
    metric_set_note(metric, "set-up");
    add_pairs(metric, 4, 1.01);
    look(metric, &looks);
    g_assert_cmpstr(metric->note, ==, "set-up");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(a_regression_is_no_longer_said_to_be_under_the_threshold);
    ADD_TEST(medians_are_no_longer_said_to_be_means);
    ADD_TEST(a_note_from_elsewhere_outlasts_a_look);
    return g_test_run();
}
