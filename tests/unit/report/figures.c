#include "report/figures.h"

#include "tests/unit/test.h"

#include <math.h>

static void quantities_get_four_digits_and_a_fitting_unit(void)
{
    static const struct {
        double value;
        const char *unit, *text;
    } cases[] = {
        {3.3222e-6, "s", "3.322 µs"},
        {0.99999, "s", "1.000 s"},
        {125, "s", "125.0 s"},
        {0, "s", "0 s"},
        {1536, "bytes", "1.500 KiB"},
        {12, "bytes", "12 B"},
        {3, "allocs", "3 allocs"},
        {2.5e12, "FLOP/s", "2.500 TFLOP/s"},
        {-0.25, "", "-0.2500"},
        {NAN, "s", ""},
        {0.008, "s/token", "8.000 ms/token"},
        {2048, "bytes/row", "2.000 KiB/row"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = figure_quantity(cases[i].value, cases[i].unit);
        g_assert_cmpstr(text, ==, cases[i].text);
    }
}

static void a_small_change_keeps_its_second_decimal(void)
{
    const double changes[] = {0.052, -0.0048, -1e-7, 0.99999, 2.5};
    const char *const texts[] = {"+5.2%", "-0.48%", "0.0%", "+100%", "+250%"};
    for (size_t i = 0; i < G_N_ELEMENTS(changes); i++) {
        g_autofree char *text = figure_change(changes[i]);
        g_assert_cmpstr(text, ==, texts[i]);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(quantities_get_four_digits_and_a_fitting_unit);
    ADD_TEST(a_small_change_keeps_its_second_decimal);
    return g_test_run();
}
