#include "gate/verdict/false_alarms.h"

#include "tests/unit/test.h"

static void all_comparisons_together_have_one_percent(void)
{
    g_assert_cmpfloat(false_alarm_share(1, 2), ==, 0.01);
    g_assert_cmpfloat_with_epsilon(false_alarm_share(4, 2), 0.0025, 1e-12);
    g_assert_cmpfloat_with_epsilon(false_alarm_share(5, 3), 0.001, 1e-12);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(all_comparisons_together_have_one_percent);
    return g_test_run();
}
