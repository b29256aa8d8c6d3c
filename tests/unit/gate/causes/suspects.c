#include "gate/causes/suspects.h"

#include "gate/kernels/match.h"
#include "tests/unit/test.h"

#define DECODE(stages)                                                                             \
    "flashinfer::BatchDecodeWithPagedKVCacheKernel<(flashinfer::PosEncodingMode)0, " stages        \
    ", 1u, 8u, 16u, 4u, 2u, flashinfer::DefaultAttention<false, false, false, false>, Params>"

/* The kernels share `seconds` equally. */
static void add_kernels(Comparison *comparison, const char *row, Side side, const char *names,
                        double seconds)
{
    g_auto(GStrv) each = g_strsplit(names, "+", -1);
    for (guint i = 0; each[i]; i++) {
        Metric *kernel = record_append(comparison->metrics, &metric_type);
        kernel->id = g_strdup_printf("%s/case/%s:" MEASURE_KERNEL, row, each[i]);
        kernel->source = SOURCE_KERNEL;
        kernel->symbol[side] = g_intern_string(each[i]);
        kernel->value[side] = seconds / g_strv_length(each);
        facts_set(kernel->facts[side], "launches", "1");
    }
}

/* The cause of a case that takes twice as long on head. */
static void assert_cause(const char *row, const char *base, const char *head, const char *cause)
{
    g_autoptr(Comparison) comparison = record_new(&comparison_type);
    BenchmarkRun *run = record_append(comparison->benchmarks, &benchmark_run_type);
    run->name = g_strdup(row);
    g_autofree char *id = g_strconcat(row, "/case:" MEASURE_CASE, NULL);
    Metric *time = comparison_add_timing(comparison, row, id, SOURCE_HARNESS, (double[]){1, 2});
    time->timer = g_strdup(TIMER_CASE);
    time->verdict = VERDICT_REGRESSION;
    add_kernels(comparison, row, SIDE_BASE, base, 1);
    add_kernels(comparison, row, SIDE_HEAD, head, 2);
    cases_blame(comparison);
    g_assert_cmpstr(time->cause, ==, cause);
}

static void a_replaced_instance_shows_the_argument_that_differs(void)
{
    assert_cause("b", DECODE("2u"), DECODE("1u"),
                 "Mostly in BatchDecodeWithPagedKVCacheKernel<(PosEncodingMode)0, 1u, …>, which "
                 "replaces BatchDecodeWithPagedKVCacheKernel<(PosEncodingMode)0, 2u, …> (+100%).");
}

static void a_template_in_the_name_of_a_row_pairs_no_kernels(void)
{
    assert_cause("b/type=vector<int>", "a+b", "fused",
                 "Mostly in fused, which only head launches. Only base launches a, b.");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(a_replaced_instance_shows_the_argument_that_differs);
    ADD_TEST(a_template_in_the_name_of_a_row_pairs_no_kernels);
    return g_test_run();
}
