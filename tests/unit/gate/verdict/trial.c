#include "gate/verdict/trial.h"

#include "gate/model/aliases.h"
#include "gate/verdict/timer_resolution.h"
#include "tests/unit/test.h"

#include <math.h>

typedef struct {
    double base, head;
    double wobble; /* head is this much above and below in turn, give or take */
    const char *unit, *head_unit;
    double threshold, alpha;
    Room room; /* endless if not given */
    double precision;
} Setup;

static Metric *try_out(Setup setup, GError **error)
{
    GateRules rules = {.threshold = setup.threshold};
    Account account = {setup.alpha ? setup.alpha : FALSE_ALARM_BUDGET};
    g_autoptr(Trial) trial =
        trial_new(&(TrialPlan){"b", "b", &rules, NULL, &account, .precision = setup.precision});
    for (int pair = 0; !trial_finished(trial); pair++) {
        g_autoptr(Readings) base = record_list_new();
        g_autoptr(Readings) head = record_list_new();
        double wobble = exp((pair % 2 ? 1 : -1) * setup.wobble * (1 + (pair >> 1) * 7 % 11) / 4);
        readings_add(base, SOURCE_HARNESS, NULL, "m", setup.base, setup.unit);
        readings_add(head, SOURCE_HARNESS, NULL, "m", setup.head * wobble,
                     setup.head_unit ? setup.head_unit : setup.unit);
        if (!trial_add(trial, base, head, pair % 2, error) ||
            !trial_look(trial, setup.room.overtime ? setup.room : ENDLESS_ROOM, error))
            return NULL;
    }
    g_autoptr(GPtrArray) metrics = trial_take_metrics(trial);
    return g_ptr_array_steal_index(metrics, 0);
}

static void clean_samples_fail_at_ten_pairs_and_pass_at_twenty(void)
{
    static const struct {
        Setup setup;
        Verdict verdict;
        double change;
    } cases[] = {
        {{100, 100, 0, "ms", NULL, 0.02}, VERDICT_UNCHANGED, 0},
        {{100, 100, 0, "ms", NULL, 0}, VERDICT_UNCHANGED, 0},
        {{100, 102, 0, "ms", NULL, 0.02}, VERDICT_REGRESSION, 0.02},
        {{100, 100.1, 0, "ms", NULL, 0}, VERDICT_REGRESSION, 0.001},
        {{100, 90, 0, "ms", NULL, 0.02}, VERDICT_IMPROVEMENT, -0.1},
        {{100, 90, 0, "tokens/s", NULL, 0.02}, VERDICT_REGRESSION, -0.1},
        {{100, 110, 0, "tokens/s", NULL, 0.02}, VERDICT_IMPROVEMENT, 0.1},
        {{995, 1, 0, "us", "ms", 0.02}, VERDICT_UNCHANGED, 5.0 / 995},
        {{-100, -90, 0, "ms", NULL, 0.02}, VERDICT_REGRESSION, 0.1},
        {{4, 0, 0, "bytes", NULL, 0.02}, VERDICT_IMPROVEMENT, -1},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Metric) metric = try_out(cases[i].setup, NULL);
        g_assert_cmpint(metric->verdict, ==, cases[i].verdict);
        g_assert_cmpfloat_with_epsilon(metric->change, cases[i].change, 1e-9);
        g_assert_cmpint(metric->pairs, ==, metric->verdict == VERDICT_REGRESSION ? 10 : 20);
    }
}

static void a_rise_from_zero_is_a_difference(void)
{
    g_autoptr(Metric) metric = try_out((Setup){0, 3, 0, "bytes", NULL, 0.02}, NULL);
    g_assert_cmpint(metric->verdict, ==, VERDICT_REGRESSION);
    g_assert_true(isnan(metric->change));
    g_assert_cmpfloat(metric->difference, ==, 3);
}

static void a_certain_small_change_is_said_to_be_one(void)
{
    g_autoptr(Metric) metric = try_out((Setup){100, 101, 0, "ms", NULL, 0.02}, NULL);
    g_assert_cmpint(metric->verdict, ==, VERDICT_UNCHANGED);
    g_assert_true(metric->under_threshold);
    g_assert_cmpstr(metric->note, ==, "slower, under threshold");
}

static void noise_ends_inconclusive_unless_the_threshold_is_zero(void)
{
    g_autoptr(Metric) gated = try_out((Setup){100, 100, 0.5, "ms", NULL, 0.02}, NULL);
    g_assert_cmpint(gated->verdict, ==, VERDICT_INCONCLUSIVE);
    g_autoptr(Metric) open = try_out((Setup){100, 100, 0.5, "ms", NULL, 0}, NULL);
    g_assert_cmpint(open->verdict, ==, VERDICT_UNCHANGED);
}

#define NO_TIME ((Room){1, 1, 1})

static void a_spent_budget_leaves_four_pairs_to_pass_and_seven_to_fail(void)
{
    g_autoptr(Metric) same = try_out((Setup){100, 100, 0.001, "ms", NULL, 0.02, 0, NO_TIME}, NULL);
    g_assert_cmpint(same->verdict, ==, VERDICT_UNCHANGED);
    g_assert_cmpint(same->pairs, ==, 4);

    for (int doublings = 0; doublings < 8; doublings++) {
        double alpha = account_open(1 << doublings, 2).left;
        g_autoptr(Metric) slower =
            try_out((Setup){100, 110, 0.001, "ms", NULL, 0.02, alpha, NO_TIME}, NULL);
        g_assert_cmpint(slower->verdict, ==, VERDICT_REGRESSION);
        g_assert_cmpint(slower->pairs, ==, 7 + doublings);
    }

    g_autoptr(Metric) noisy = try_out((Setup){100, 110, 0.5, "ms", NULL, 0.02, 0, NO_TIME}, NULL);
    g_assert_cmpint(noisy->verdict, ==, VERDICT_INCONCLUSIVE);
    g_assert_cmpint(noisy->pairs, ==, 7);
}

static void only_a_suspect_gets_overtime(void)
{
    Room room = {0, 25, 50};
    g_autoptr(Metric) suspect = try_out((Setup){100, 110, 0.9, "ms", NULL, 0.02, 0, room}, NULL);
    g_autoptr(Metric) open = try_out((Setup){100, 100, 0.04, "ms", NULL, 0.02, 0, room}, NULL);
    g_assert_cmpint(suspect->pairs, ==, 50);
    g_assert_cmpint(open->pairs, ==, 25);
}

static void a_row_that_no_budget_could_decide_stops_early_with_its_bounds(void)
{
    g_autoptr(Metric) noisy = try_out((Setup){100, 100, 0.5, "ms", NULL, 0.02}, NULL);
    g_assert_cmpint(noisy->pairs, <=, 44);
    g_assert_cmpfloat(noisy->high, >, 0.1);
}

static void a_precision_is_measured_for(void)
{
    Setup gain = {100, 88, 0.02, "ms", NULL, 0.02};
    g_autoptr(Metric) rough = try_out(gain, NULL);
    gain.precision = 0.008;
    g_autoptr(Metric) fine = try_out(gain, NULL);
    g_assert_cmpfloat(rough->high - rough->low, >, 0.016);
    g_assert_cmpfloat(fine->high - fine->low, <=, 0.016);
    g_assert_cmpint(fine->verdict, ==, VERDICT_IMPROVEMENT);
}

static void what_cannot_be_judged_is_refused(void)
{
    static const struct {
        Setup setup;
        const char *message;
    } cases[] = {
        {{1, 1, 0, "ms", "bytes", 0.02}, "b:m came in `s` and in `bytes`*"},
        {{1, 1, 0, "widgets", NULL, 0.02}, "b:m is gated*`lower_is_better:`*"},
        {{1, NAN, 0, "ms", NULL, 0.02}, "b:m is not a finite number on head"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        g_assert_null(try_out(cases[i].setup, &error));
        g_assert_true(g_pattern_match_simple(cases[i].message, error->message));
    }
}

static void equal_samples_show_their_last_digit(void)
{
    g_autoptr(Metric) coarse = try_out((Setup){3, 3, 0, "ms", NULL, 0.02}, NULL);
    g_assert_cmpfloat_with_epsilon(timer_resolution(coarse), 1e-3, 1e-12);
    g_autoptr(Metric) fine = try_out((Setup){3.25, 3.25, 0, "ms", NULL, 0.02}, NULL);
    g_assert_cmpfloat_with_epsilon(timer_resolution(fine), 1e-5, 1e-12);
    g_autoptr(Metric) varied = try_out((Setup){3, 3, 0.001, "ms", NULL, 0.02}, NULL);
    g_assert_cmpfloat(timer_resolution(varied), ==, 0);
}

static void too_many_metrics_are_refused_at_the_first_pair(void)
{
    g_autoptr(Readings) readings = record_list_new();
    for (int i = 0; i <= 120000; i++) {
        g_autofree char *name = g_strdup_printf("%d", i);
        readings_add(readings, SOURCE_HARNESS, name, "time", 1, "s");
    }
    g_autoptr(GError) error = NULL;
    g_autoptr(Trial) trial =
        trial_new(&(TrialPlan){"b", "b", &(GateRules){0}, NULL, &(Account){0}});
    g_assert_false(trial_add(trial, readings, readings, SIDE_BASE, &error));
    g_assert_nonnull(strstr(error->message, "limit of 120000 metrics"));
}

static void aliases_rename_whole_parts(void)
{
    g_autoptr(Facts) aliases = facts_new();
    facts_set(aliases, "second", "third");
    facts_set(aliases, "first", "second");
    facts_set(aliases, "sort", "sort/stable");
    static const char *const cases[][2] = {
        {"first:wall", "third:wall"},
        {"b/first:time", "b/third:time"},
        {"firstly:wall", "firstly:wall"},
        {"b/sort:time", "b/sort/stable:time"},
        {"b/sort/stable:time", "b/sort/stable:time"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *renamed = aliases_rename(aliases, cases[i][0]);
        g_assert_cmpstr(renamed, ==, cases[i][1]);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_set_nonfatal_assertions();
    ADD_TEST(clean_samples_fail_at_ten_pairs_and_pass_at_twenty);
    ADD_TEST(a_rise_from_zero_is_a_difference);
    ADD_TEST(a_certain_small_change_is_said_to_be_one);
    ADD_TEST(noise_ends_inconclusive_unless_the_threshold_is_zero);
    ADD_TEST(a_spent_budget_leaves_four_pairs_to_pass_and_seven_to_fail);
    ADD_TEST(only_a_suspect_gets_overtime);
    ADD_TEST(a_row_that_no_budget_could_decide_stops_early_with_its_bounds);
    ADD_TEST(a_precision_is_measured_for);
    ADD_TEST(what_cannot_be_judged_is_refused);
    ADD_TEST(equal_samples_show_their_last_digit);
    ADD_TEST(too_many_metrics_are_refused_at_the_first_pair);
    ADD_TEST(aliases_rename_whole_parts);
    return g_test_run();
}
