#include "gate/verdict/output_diff.h"

#include "tests/unit/test.h"

static const char *const labels[] = {"base", "head"};

#define OUTPUTS(a, b) ((Bytes[]){{a, strlen(a)}, {b, strlen(b)}})

static void the_first_difference_has_its_line_and_byte(void)
{
    g_assert_null(difference_exact(OUTPUTS("a\nb", "a\nb"), labels));
    g_autofree char *text = difference_exact(OUTPUTS("a\nsum 41\nx", "a\nsum 42\ny"), labels);
    g_assert_cmpstr(text, ==, "line 2, byte 8\nbase: sum 41\nhead: sum 42");
}

static void an_output_that_ends_early_differs(void)
{
    g_autofree char *text = difference_exact(OUTPUTS("a\nb\n", "a\n"), labels);
    g_assert_cmpstr(text, ==, "line 2, byte 3\nbase: b\nhead: (ends here)");
}

static void binary_output_is_shown_escaped(void)
{
    g_autofree char *text = difference_exact((Bytes[]){{"\0\xff", 2}, {"\0\x1b", 2}}, labels);
    g_assert_cmpstr(text, ==, "line 1, byte 2\nbase: \\x00\\xff\nhead: \\x00\\x1b");
}

static void only_numbers_may_differ_and_only_so_far(void)
{
    static const struct {
        const char *base, *head;
        Deviation allowed;
        bool agree;
    } cases[] = {
        {"x=1.0", "x=1.1", {0.1, 0}, true},
        {"x=1.0", "x=1.11", {0.1, 0}, false},
        {"1000 1", "1001 1", {0, 1e-3}, true},
        {"1000 1", "1000 2", {0, 1e-3}, false},
        {"[ 1e-9]", "[-1e-9]", {1e-6, 0}, true},
        {"0", "1e-9", {0, 0.5}, false},
        {"1.50ms", "1.5ms", {0, 0}, true},
        {"1.5ms", "1.5us", {1, 1}, false},
        {"nan", "nan", {0, 0}, true},
        {"1.0", "nan", {1e9, 1e9}, false},
        {"1.0", "1e999", {1e9, 1e9}, false},
        {"inf", "-inf", {1, 1}, false},
        {"layer10", "layer11", {5, 0}, false},
        {"0x10", "0x11", {5, 0}, false},
        {"1 2", "1 2 3", {5, 0}, false},
        {"1 2", "12", {50, 0}, false},
        {"1,2\n3", "1,2,3", {5, 0}, false},
        {"", "0", {5, 0}, false},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = difference_beyond(OUTPUTS(cases[i].base, cases[i].head), labels,
                                                  cases[i].allowed, &(Deviation){0});
        if (cases[i].agree == (text != NULL))
            g_test_fail_printf("%s against %s", cases[i].base, cases[i].head);
    }
}

static void the_largest_error_is_sought_past_the_first(void)
{
    Deviation largest = {0};
    g_autofree char *text = difference_beyond(OUTPUTS("2\n100\n0.5", "2.5\n104\n1"), labels,
                                              (Deviation){0.1, 0}, &largest);
    g_assert_cmpstr(text, ==, "line 1, byte 1\nbase: 2\nhead: 2.5");
    g_assert_cmpfloat(largest.absolute, ==, 4);
    g_assert_cmpfloat(largest.relative, ==, 1);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(the_first_difference_has_its_line_and_byte);
    ADD_TEST(an_output_that_ends_early_differs);
    ADD_TEST(binary_output_is_shown_escaped);
    ADD_TEST(only_numbers_may_differ_and_only_so_far);
    ADD_TEST(the_largest_error_is_sought_past_the_first);
    return g_test_run();
}
