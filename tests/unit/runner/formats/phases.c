#include "runner/formats/phases.h"

#include "tests/unit/test.h"

/* A gate compares this count between the sides, to tell a reworded phase from a short one. */
static void matches_are_counted_from_zero(void)
{
    Phase phase = {.name = "load", .pattern = "load: (?<value>\\d+) (?<unit>ms)"};
    g_autoptr(Breakdown) breakdown = breakdown_new();
    g_assert_true(breakdown_scan(breakdown, &phase, "load: 1 ms\nstep 2\nload: 3 ms\n", NULL));
    g_assert_cmpuint(breakdown_matches(breakdown), ==, 2);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(matches_are_counted_from_zero);
    return g_test_run();
}
