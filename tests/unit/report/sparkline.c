#include "report/sparkline.h"

#include "tests/unit/test.h"

#define ASSERT_LINE(expected, width, ...)                                                          \
    do {                                                                                           \
        const double values[] = {__VA_ARGS__};                                                     \
        g_autofree char *line = sparkline(values, G_N_ELEMENTS(values), width);                    \
        g_assert_cmpstr(line, ==, expected);                                                       \
    } while (0)

static void height_follows_the_value(void)
{
    ASSERT_LINE("▁▂▃▄▅▆▇█", 20, 1, 2, 3, 4, 5, 6, 7, 8);
}

static void a_quiet_series_looks_flat(void)
{
    ASSERT_LINE("▁▁▁", 20, 100, 100.3, 100.1);
    ASSERT_LINE("▁▁", 20, 0, 0);
}

static void a_spike_does_not_show_in_a_squeezed_series(void)
{
    ASSERT_LINE("▁█", 2, 1, 90, 1, 2, 2, 2);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(height_follows_the_value);
    ADD_TEST(a_quiet_series_looks_flat);
    ADD_TEST(a_spike_does_not_show_in_a_squeezed_series);
    return g_test_run();
}
