#include "gate/verdict/acceptance.h"

#include "gate/kernels/match.h"
#include "tests/unit/test.h"
#include "util/list.h"

#include <math.h>

static void reads_what_people_type(void)
{
    static const struct {
        const char *text;
        Waiver wanted;
    } cases[] = {
        {"decode* 8% bounds checks", {WAIVE_REGRESSION, "decode*", 0.08, "bounds checks"}},
        {"  a\t+2.5 %  why \r", {WAIVE_REGRESSION, "a", 0.025, "why"}},
        {"\"gemm<float, 2>*\" 8%: why", {WAIVE_REGRESSION, "gemm<float, 2>*", 0.08, "why"}},
        {"a output 5% nearer", {WAIVE_OUTPUT, "a", 0, "5% nearer"}},
        {"a Removed why", {WAIVE_REMOVAL, "a", 0, "why"}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Waivers) waivers = waivers_new();
        g_assert_true(waivers_add(waivers, cases[i].text, NULL));
        const Waiver *read = waivers->pdata[0], *wanted = &cases[i].wanted;
        g_assert_cmpint(read->kind, ==, wanted->kind);
        g_assert_cmpstr(read->glob, ==, wanted->glob);
        g_assert_cmpfloat_with_epsilon(read->limit, wanted->limit, 1e-12);
        g_assert_cmpstr(read->reason, ==, wanted->reason);
    }
}

static void refuses_a_missing_or_doubtful_part(void)
{
    static const char *const texts[] = {"",          "a 8%",       "8% why",     "a 8 why",
                                        "a -8% why", "a inf% why", "a 2,5% why", "a outputs why"};
    g_autoptr(Waivers) waivers = waivers_new();
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_assert_false(waivers_add(waivers, texts[i], NULL));
}

static void finds_trailers_in_a_squashed_message(void)
{
    g_autoptr(Waivers) waivers = waivers_new();
    g_assert_true(waivers_add_trailers(waivers,
                                       "Squashed\r\n\r\nnoisegate-accept: a 1% one\r\n more\r\n\r\n"
                                       "* Explain Noisegate-Accept: in the docs\n\n"
                                       "Noisegate-Accept : b 2% two",
                                       NULL));
    g_assert_cmpuint(waivers->len, ==, 2);
    g_assert_cmpstr(((Waiver *)waivers->pdata[0])->reason, ==, "one more");
}

static Verdict verdict_under(const char *text, Verdict verdict, double change)
{
    g_autoptr(Waivers) waivers = waivers_new();
    g_assert_true(waivers_add(waivers, "decode 1% too little", NULL));
    g_assert_true(waivers_add(waivers, text, NULL));
    g_autoptr(Comparison) comparison = record_new(&comparison_type);
    Metric *metric = record_append(comparison->metrics, &metric_type);
    metric->id = g_strdup("decode/tokens=128:wall");
    metric->gated = true;
    metric->verdict = verdict;
    metric->change = change;
    metric->high = change + 0.03;
    waivers_apply(waivers, comparison);
    return metric->verdict;
}

static void covers_only_its_metrics_kind_and_size(void)
{
    static const struct {
        const char *text;
        double change;
        Verdict before, after;
    } cases[] = {
        {"decode* 8% why", 1.08 - 1, VERDICT_REGRESSION, VERDICT_ACCEPTED},
        {"decode* 8% why", 0.081, VERDICT_REGRESSION, VERDICT_REGRESSION},
        {"decode* 8% why", -0.07, VERDICT_REGRESSION, VERDICT_ACCEPTED},
        {"decode* 8% why", -0.09, VERDICT_REGRESSION, VERDICT_REGRESSION},
        {"decode* 8% why", NAN, VERDICT_REGRESSION, VERDICT_REGRESSION},
        {"decode* 8% why", -0.05, VERDICT_IMPROVEMENT, VERDICT_IMPROVEMENT},
        {"decode* 8% why", 0.02, VERDICT_INCONCLUSIVE, VERDICT_ACCEPTED},
        {"decode* 4% why", 0.02, VERDICT_INCONCLUSIVE, VERDICT_INCONCLUSIVE},
        {"decode* 8% why", 0.01, VERDICT_UNCHANGED, VERDICT_UNCHANGED},
        {"encode* 8% why", 0.05, VERDICT_REGRESSION, VERDICT_REGRESSION},
        {"decode* 8% why", NAN, VERDICT_REMOVED, VERDICT_REMOVED},
        {"decode removed why", NAN, VERDICT_REMOVED, VERDICT_ACCEPTED},
        {"decode removed why", 0.05, VERDICT_REGRESSION, VERDICT_REGRESSION},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        g_assert_cmpint(verdict_under(cases[i].text, cases[i].before, cases[i].change), ==,
                        cases[i].after);
}

static void output_lifts_no_other_finding(void)
{
    g_autoptr(Waivers) waivers = waivers_new();
    g_assert_true(waivers_add(waivers, "decode output why", NULL));
    g_autoptr(Comparison) comparison = record_new(&comparison_type);
    Finding *output = comparison_report(comparison, SEVERITY_INVALID, "decode/n=1", "differs");
    Finding *another = comparison_report(comparison, SEVERITY_INVALID, "encode", "differs");
    Finding *rule = comparison_report(comparison, SEVERITY_INVALID, "decode/n=1", "forbidden");
    output->about_output = another->about_output = true;
    waivers_apply(waivers, comparison);
    g_assert_cmpint(output->severity, ==, SEVERITY_NOTE);
    g_assert_cmpint(another->severity, ==, SEVERITY_INVALID);
    g_assert_cmpint(rule->severity, ==, SEVERITY_INVALID);
}

static Metric *add_regression(Comparison *comparison, const char *id, Source source, double change)
{
    Metric *metric = record_append(comparison->metrics, &metric_type);
    metric->id = g_strdup(id);
    metric->timer = g_strdup(TIMER_CASE);
    metric->source = source;
    metric->gated = true;
    metric->verdict = VERDICT_REGRESSION;
    metric->change = metric->high = change;
    return metric;
}

static void apply(Comparison *comparison, const char *text)
{
    g_autoptr(Waivers) waivers = waivers_new();
    g_autofree char *trailer = g_strconcat(text, " why", NULL);
    g_assert_true(waivers_add(waivers, trailer, NULL));
    waivers_apply(waivers, comparison);
}

static void a_case_takes_its_parts_along(void)
{
    g_autoptr(Comparison) comparison = record_new(&comparison_type);
    add_regression(comparison, "b/N=1:time", SOURCE_HARNESS, 0.1);
    Metric *host = add_regression(comparison, "b/N=1:host_time", SOURCE_HARNESS, 0.3);
    Metric *kernel = add_regression(comparison, "b/N=1/k/grid=2:kernel_time", SOURCE_KERNEL, 0.6);
    Metric *limited = add_regression(comparison, "b/N=1/l:kernel_time", SOURCE_KERNEL, 0.6);
    Metric *another = add_regression(comparison, "b/N=10/k:kernel_time", SOURCE_KERNEL, 0.6);
    limited->beyond_limit = true;

    apply(comparison, "b/N=1:time 5%");
    g_assert_true(metric_fails(host) && metric_fails(kernel));
    apply(comparison, "b/N=1:time 11%");
    g_assert_false(metric_fails(host) || metric_fails(kernel));
    g_assert_true(metric_fails(limited) && metric_fails(another));
}

static void one_suggestion_accepts_many_cases_and_no_others(void)
{
    g_autoptr(Comparison) comparison = record_new(&comparison_type);
    FOR_EACH_TEXT (id, ((const char *[]){"b/f/N=1,by=us:time", "b/f/N=2,by=us:time",
                                         "b/g/N=1,M=2,by=us:time", NULL}))
        add_regression(comparison, id, SOURCE_HARNESS, 0.1 * (comparison->metrics->len + 1));
    add_regression(comparison, "b/f/N=1,by=us/k:kernel_time", SOURCE_KERNEL, 0.9);
    g_auto(GStrv) texts = waivers_suggest(comparison, 2);
    g_assert_cmpstrv(texts, ((const char *[]){"b/*by=us:time 31%", NULL}));

    const Metric *other = add_regression(comparison, "b/f/N=1,by=them:time", SOURCE_HARNESS, 0.1);
    apply(comparison, texts[0]);
    FOR_EACH (const Metric, metric, comparison->metrics)
        g_assert_cmpint(metric_fails(metric), ==, metric == other);
}

static void a_suggestion_keeps_the_start_that_all_names_share(void)
{
    static const char *const cases[][3] = {
        {"b/BM_Check/1:time", "b/BM_CheckAll:time", "b/BM_Check*time 11%"},
        {"b/größer:time", "b/grüner:time", "b/gr*time 11%"},
        {"b/f:time", "b/f:time_p99", "b/f:tim* 11%"},
        {"a:time", "b:time", "*time 11%"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Comparison) comparison = record_new(&comparison_type);
        add_regression(comparison, cases[i][0], SOURCE_HARNESS, 0.1);
        add_regression(comparison, cases[i][1], SOURCE_HARNESS, 0.1);
        g_auto(GStrv) texts = waivers_suggest(comparison, 1);
        g_assert_cmpstrv(texts, ((const char *[]){cases[i][2], NULL}));
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(reads_what_people_type);
    ADD_TEST(refuses_a_missing_or_doubtful_part);
    ADD_TEST(finds_trailers_in_a_squashed_message);
    ADD_TEST(covers_only_its_metrics_kind_and_size);
    ADD_TEST(output_lifts_no_other_finding);
    ADD_TEST(a_case_takes_its_parts_along);
    ADD_TEST(one_suggestion_accepts_many_cases_and_no_others);
    ADD_TEST(a_suggestion_keeps_the_start_that_all_names_share);
    return g_test_run();
}
