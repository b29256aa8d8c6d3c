#include "gate/verdict/statistics.h"

#include "tests/unit/test.h"

#include <math.h>

/* Critical values of Wilcoxon's T, as in any textbook's table: reject when T is at most this. */
static void cutoffs_match_the_published_table(void)
{
    static const double one_sided[] = {0.05, 0.025, 0.01, 0.005};
    static const struct {
        size_t count;
        int critical[4];
    } table[] = {
        {5, {0, -1, -1, -1}},    {6, {2, 0, -1, -1}},    {8, {5, 3, 1, 0}},
        {10, {10, 8, 5, 3}},     {14, {25, 21, 15, 12}}, {20, {60, 52, 43, 37}},
        {25, {100, 89, 76, 68}},
    };
    for (size_t row = 0; row < G_N_ELEMENTS(table); row++) {
        for (size_t level = 0; level < G_N_ELEMENTS(one_sided); level++)
            g_assert_cmpint((int)signed_rank_cutoff(table[row].count, one_sided[level]) - 1, ==,
                            table[row].critical[level]);
    }
}

/* Counting stops at 256 values. The formula continues the counted cutoffs, from below. */
static void cutoffs_for_many_values_are_close_and_safe(void)
{
    for (int digits = 2; digits <= 8; digits++) {
        double alpha = pow(10, -digits);
        double next = 2.0 * signed_rank_cutoff(256, alpha) - signed_rank_cutoff(255, alpha);
        g_assert_cmpfloat(signed_rank_cutoff(257, alpha), <=, next + 1);
        g_assert_cmpfloat(signed_rank_cutoff(257, alpha), >, 0.98 * next);
    }
}

static void bounds_from_capped_ranks_are_wrong_as_often_as_they_say(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t count = 30; count <= 300; count *= 10) {
        double values[300], too_high = 0, too_low = 0;
        for (int attempt = 0; attempt < 4000; attempt++) {
            for (size_t i = 0; i < count; i++)
                values[i] = pow(g_rand_double_range(random, -1, 1), 3);
            values_sort(values, count);
            too_high += signed_rank_lower(values, count, 0.05) > 0;
            too_low += signed_rank_upper(values, count, 0.05) < 0;
        }
        g_assert_cmpfloat_with_epsilon(too_high / 4000, 0.05, 0.011);
        g_assert_cmpfloat_with_epsilon(too_low / 4000, 0.05, 0.011);
    }
}

static void selection_agrees_with_sorting_every_average(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int attempt = 0; attempt < 200; attempt++) {
        double values[24], averages[24 * 25 / 2];
        size_t count = g_rand_int_range(random, 1, 25), total = 0;
        for (size_t i = 0; i < count; i++)
            values[i] = attempt % 2 ? g_rand_double_range(random, -1, 1)
                                    : 0.1 * g_rand_int_range(random, -2, 3);
        values_sort(values, count);
        for (size_t i = 0; i < count; i++) {
            for (size_t j = i; j < count; j++)
                averages[total++] = (values[i] + values[j]) / 2;
        }
        values_sort(averages, total);
        for (size_t rank = 1; rank <= total; rank++)
            g_assert_cmpfloat(walsh_select(values, count, rank), ==, averages[rank - 1]);
        g_assert_cmpfloat_with_epsilon(hodges_lehmann(values, count),
                                       sorted_median(averages, total), 1e-15);
    }
}

static void too_few_values_give_no_bound(void)
{
    const double values[] = {1, 2, 3, 4, 5};
    g_assert_true(isinf(signed_rank_lower(values, 5, 0.01)));
    g_assert_cmpfloat(signed_rank_lower(values, 5, 0.05), ==, 1);
    g_assert_cmpfloat(signed_rank_upper(values, 5, 0.05), ==, 5);
}

static void the_chance_of_a_sum_agrees_with_trying_every_sign(void)
{
    const double values[] = {1000, -30, 512, 7, -260, 260, 90, 1, 333, -801};
    const guint count = G_N_ELEMENTS(values), falls = 1 << count;
    double reached = 0;
    for (guint fall = 0; fall < falls; fall++) {
        double flipped = 0;
        for (guint i = 0; i < count; i++)
            flipped += fall >> i & 1 ? values[i] : 0;
        reached += flipped <= 0;
    }
    g_assert_cmpfloat_with_epsilon(sign_flip_chance(values, count), reached / falls, 1e-12);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(cutoffs_match_the_published_table);
    ADD_TEST(cutoffs_for_many_values_are_close_and_safe);
    ADD_TEST(bounds_from_capped_ranks_are_wrong_as_often_as_they_say);
    ADD_TEST(selection_agrees_with_sorting_every_average);
    ADD_TEST(too_few_values_give_no_bound);
    ADD_TEST(the_chance_of_a_sum_agrees_with_trying_every_sign);
    return g_test_run();
}
