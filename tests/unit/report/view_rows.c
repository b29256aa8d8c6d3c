#include "gate/verdict/judge.h"
#include "report/view.h"
#include "tests/unit/test.h"

static Metric *add_metric(Comparison *comparison, Better better)
{
    Metric *metric = record_append(comparison->metrics, &metric_type);
    metric->id = g_strdup("b:wall");
    metric->unit = g_strdup(UNIT_SECONDS);
    metric->better = better;
    metric->gated = true;
    metric->threshold = 0.02;
    return metric;
}

/* Judges the metric on all of its pairs, as its only look. */
static void judge(Metric *metric, double alpha)
{
    Looks looks = {.count = 1};
    looks.taken[0] = (Look){.pairs = metric->samples.first->len, .each = alpha};
    metric_judge(metric, &looks);
}

static void assert_row(const Comparison *comparison, const char *verdict, const char *remark)
{
    g_autoptr(GPtrArray) rows = view_rows(comparison);
    const Row *row = rows->pdata[0];
    g_assert_cmpstr(row->verdict, ==, verdict);
    g_assert_cmpstr(row->remark, ==, remark);
}

static void a_row_is_slightly_worse_whenever_the_judge_found_it_so(void)
{
    static const double alphas[] = {0.0001, 0.005, 0.033};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    guint noted = 0, plain = 0;
    for (guint i = 0; i < 1200; i++) {
        g_autoptr(Comparison) comparison = record_new(&comparison_type);
        Metric *metric = add_metric(comparison, i % 2 ? BETTER_LOWER : BETTER_HIGHER);
        double shift = g_rand_double_range(random, 0, i % 2 ? 0.006 : -0.006);
        for (int left = g_rand_int_range(random, 5, 40); left > 0; left--)
            metric_add_pair(metric, 1, 1 + shift + g_rand_double_range(random, -0.005, 0.005),
                            SIDE_BASE);
        judge(metric, alphas[i % G_N_ELEMENTS(alphas)]);
        if (metric->verdict != VERDICT_UNCHANGED)
            continue;
        assert_row(comparison, metric->note ? "slower, under threshold" : "unchanged", "");
        noted += metric->note != NULL;
        plain += metric->note == NULL;
    }
    g_assert_cmpuint(MIN(noted, plain), >, 100);
}

static void a_rise_from_zero_can_be_slightly_worse(void)
{
    g_autoptr(Comparison) comparison = record_new(&comparison_type);
    Metric *metric = add_metric(comparison, BETTER_LOWER);
    metric->absolute_threshold = 5;
    for (int pair = 0; pair < 20; pair++)
        metric_add_pair(metric, 0, 1, SIDE_BASE);
    judge(metric, 0.005);
    assert_row(comparison, "slower, under threshold", "");
}

static void the_words_of_a_note_do_not_choose_the_verdict(void)
{
    g_autoptr(Comparison) comparison = record_new(&comparison_type);
    Metric *metric = add_metric(comparison, BETTER_LOWER);
    metric->verdict = VERDICT_UNCHANGED;
    metric->visible = 0.01;
    metric->change = 0.001;
    metric_set_note(metric, "fine, under threshold");
    assert_row(comparison, "unchanged", "fine, under threshold");

    metric->change = 0.015;
    metric_set_note(metric, "on base it is `load`");
    assert_row(comparison, "slower, under threshold", "on base it is `load`");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(a_row_is_slightly_worse_whenever_the_judge_found_it_so);
    ADD_TEST(a_rise_from_zero_can_be_slightly_worse);
    ADD_TEST(the_words_of_a_note_do_not_choose_the_verdict);
    return g_test_run();
}
