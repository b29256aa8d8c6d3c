#include "gate/verdict/expectation.h"

#include "tests/unit/test.h"

static void check(CountRule rule, bool merged, gint64 base, gint64 head, bool met,
                  const char *words)
{
    Expectation expectation = {.count = {base, head}};
    expectation_judge(&expectation, &rule, merged);
    g_assert_cmpint(expectation.met, ==, met);
    g_assert_cmpstr(expectation.wanted, ==, words);
    g_free(expectation.wanted);
}

static void a_bare_rule_wants_a_difference(void)
{
    CountRule bare = {TREND_UNSTATED, {-1, -1}};
    check(bare, false, 3, 4, true, "different");
    check(bare, false, 3, 3, false, "different");
    check(bare, true, 3, 3, true, "nothing: base has this rule");
}

static void a_merged_change_need_only_stay(void)
{
    CountRule more = {TREND_MORE, {-1, -1}};
    check(more, false, 3, 3, false, "more");
    check(more, true, 3, 3, true, "no fewer");
    check(more, true, 3, 2, false, "no fewer");
}

static void bases_exact_count_lapses_once_merged(void)
{
    CountRule exact = {TREND_UNSTATED, {0, 8}};
    check(exact, false, 0, 8, true, "base 0, head 8");
    check(exact, false, 8, 8, false, "base 0, head 8");
    check(exact, true, 8, 8, true, "head 8");
    check(exact, true, 8, 7, false, "head 8");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(a_bare_rule_wants_a_difference);
    ADD_TEST(a_merged_change_need_only_stay);
    ADD_TEST(bases_exact_count_lapses_once_merged);
    return g_test_run();
}
