#include "gate/verdict/limit.h"
#include "tests/unit/test.h"

/* Head's values alternate between `low` and `high`, against a limit of 100. */
static Verdict verdict_of(double low, double high, int pairs, Better better)
{
    g_autoptr(Metric) metric = record_new(&metric_type);
    metric->better = better;
    metric->limit = 100;
    metric->verdict = VERDICT_UNCHANGED;
    for (int pair = 0; pair < pairs; pair++)
        metric_add_pair(metric, 100, pair % 2 ? high : low, SIDE_BASE);
    limit_judge(metric, &(Looks){.count = 1, .taken = {{pairs, .each = 0.008}}});
    return metric->verdict;
}

static void only_a_head_that_is_certainly_beyond_it_fails(void)
{
    g_assert_cmpint(verdict_of(101, 103, 7, BETTER_LOWER), ==, VERDICT_REGRESSION);
    g_assert_cmpint(verdict_of(101, 103, 6, BETTER_LOWER), ==, VERDICT_INCONCLUSIVE);
    g_assert_cmpint(verdict_of(97, 105, 10, BETTER_LOWER), ==, VERDICT_INCONCLUSIVE);
    g_assert_cmpint(verdict_of(95, 103, 10, BETTER_LOWER), ==, VERDICT_UNCHANGED);
    g_assert_cmpint(verdict_of(101, 103, 10, BETTER_HIGHER), ==, VERDICT_UNCHANGED);
    g_assert_cmpint(verdict_of(97, 99, 10, BETTER_HIGHER), ==, VERDICT_REGRESSION);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(only_a_head_that_is_certainly_beyond_it_fails);
    return g_test_run();
}
