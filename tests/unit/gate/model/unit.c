#include "gate/model/unit.h"
#include "tests/unit/test.h"

static void spellings_reduce_to_one_name_and_direction(void)
{
    static const struct {
        const char *text;
        Unit unit;
    } examples[] = {
        {"\u00B5s", {"s", 1e-6, BETTER_LOWER}},
        {"\u03BCs", {"s", 1e-6, BETTER_LOWER}},
        {" Milliseconds ", {"s", 1e-3, BETTER_LOWER}},
        {"ns/op", {"s", 1e-9, BETTER_LOWER}},
        {"us per iteration", {"s", 1e-6, BETTER_LOWER}},
        {"ms/token", {"s/token", 1e-3, BETTER_LOWER}},
        {"min", {"s", 60, BETTER_LOWER}},
        {"Megabytes", {"bytes", 1e6, BETTER_LOWER}},
        {"KiB", {"bytes", 1024, BETTER_LOWER}},
        {"B/op", {"bytes", 1, BETTER_LOWER}},
        {"allocs/op", {"allocs", 1, BETTER_LOWER}},
        {"cycles/iter", {"cycles", 1, BETTER_LOWER}},
        {"GiB/s", {"bytes/s", 0x1p30, BETTER_HIGHER}},
        {"Mbps", {"bits/s", 1e6, BETTER_HIGHER}},
        {"Gb/s", {"bits/s", 1e9, BETTER_HIGHER}},
        {"Kib", {"bits", 1024, BETTER_LOWER}},
        {"mb", {"bytes", 1e6, BETTER_LOWER}},
        {"GBps", {"bytes/s", 1e9, BETTER_HIGHER}},
        {"TFLOPS", {"FLOP/s", 1e12, BETTER_HIGHER}},
        {"TFLOPs/sec", {"FLOP/s", 1e12, BETTER_HIGHER}},
        {"GFLOP/s", {"FLOP/s", 1e9, BETTER_HIGHER}},
        {"Kelem/s", {"items/s", 1e3, BETTER_HIGHER}},
        {"tok/ms", {"tokens/s", 1e3, BETTER_HIGHER}},
        {"widgets per second", {"widgets/s", 1, BETTER_HIGHER}},
        {"bytes/cycle", {"bytes/cycles", 1, BETTER_HIGHER}},
        {"instructions per clock", {"instructions/cycles", 1, BETTER_HIGHER}},
        {"ms/s", {"ms/s", 1, BETTER_UNKNOWN}},
        {"MS/s", {"MS/s", 1, BETTER_HIGHER}},
        {"Percent", {"%", 1, BETTER_UNKNOWN}},
        {"rows/op", {"rows/op", 1, BETTER_UNKNOWN}},
        {"m", {"m", 1, BETTER_UNKNOWN}},
        {"", {"", 1, BETTER_UNKNOWN}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(examples); i++) {
        Unit unit = unit_parse(examples[i].text);
        g_assert_cmpstr(unit.name, ==, examples[i].unit.name);
        g_assert_cmpfloat_with_epsilon(unit.scale / examples[i].unit.scale, 1, 1e-12);
        g_assert_cmpint(unit.better, ==, examples[i].unit.better);

        /* Stored values are read again, with the name as their unit. */
        Unit again = unit_parse(unit.name);
        g_assert_cmpstr(again.name, ==, unit.name);
        g_assert_cmpfloat(again.scale, ==, 1);
        g_assert_cmpint(again.better, ==, unit.better);
    }
}

static void equal_times_convert_to_equal_numbers(void)
{
    for (int count = 1; count <= 1000; count++) {
        double seconds = unit_convert(unit_parse("ms"), count);
        g_assert_cmpfloat(unit_convert(unit_parse("us"), count * 1e3), ==, seconds);
        g_assert_cmpfloat(unit_convert(unit_parse("ns"), count * 1e6), ==, seconds);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(spellings_reduce_to_one_name_and_direction);
    ADD_TEST(equal_times_convert_to_equal_numbers);
    return g_test_run();
}
