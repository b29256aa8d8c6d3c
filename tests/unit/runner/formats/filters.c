#include "runner/formats/formats.h"

#include "tests/unit/test.h"

static const struct {
    const char *format;
    char *cases[3];
    const char *filter;
} examples[] = {
    {"google-benchmark", {NULL}, "."},
    {"google-benchmark", {"BM_a/8", "BM_b<f(x)>"}, "^BM_a/8$|^BM_b<f.x.>$"},
    {"google-benchmark", {"BM_so*/8", "BM_so?"}, "^BM_so"},
    {"cargo", {NULL}, ""},
    {"cargo", {"fib 20"}, "^fib 20$"},
    {"go",
     {"example.com/m/BenchmarkA/n=1-8", "BenchmarkB"},
     "^BenchmarkA$/^n=1(-[0-9]+)?$|^BenchmarkB$"},
    {"go", {"example.com/m/BenchmarkA*"}, "^BenchmarkA"},
    {"go", {"example.com/*"}, "."},
    {"pytest-benchmark",
     {"t/a.py::TestA::test_a[1-x::y]", "a.py::test_b[two words]"},
     "test_a[1-x or test_b[two"},
    {"pytest-benchmark", {"t/a.py*"}, ".py"},
    {"catch2", {"a, b/section/x"}, "a\\, b,a\\, b/*"},
    {"catch2", {"sort/sm*"}, "sort,sort/*"},
    {"catch2", {"sor*"}, "~[noisegate]"},
    {"catch2", {NULL}, "~[noisegate]"},
    {"nvbench", {"copy", "2d_conv"}, ""},
    {"nvbench",
     {"copy/N=1024/T=F32/Note=a b/NVIDIA H100", "fill"},
     "-b copy -a N=1024 -a T=F32 -b fill"},
    {"nvbench", {"copy/N=10*"}, "-b copy"},
    {"nvbench",
     {"copy/N=1/NVIDIA H100/device=0", "copy/N=1/NVIDIA H100/device=1"},
     "-b copy -a N=1"},
    {"nvbench", {"co*"}, ""},
};

static void each_harness_gets_its_own_syntax(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(examples); i++) {
        g_autofree char *text =
            case_filter_text(format_find_filter(examples[i].format, NULL), examples[i].cases);
        g_assert_cmpstr(text, ==, examples[i].filter);
    }
}

static void a_filter_too_long_for_a_command_takes_all_cases(void)
{
    g_autofree char *name = g_strnfill(200000, 'x');
    g_autofree char *text =
        case_filter_text(format_find_filter("cargo", NULL), (char *[]){name, NULL});
    g_assert_cmpstr(text, ==, "");
}

static void so_does_one_with_more_terms_than_pytest_can_parse(void)
{
    g_auto(GStrv) cases = g_new0(char *, 1001);
    for (int i = 0; i < 1000; i++)
        cases[i] = g_strdup_printf("a.py::test%d", i);
    g_autofree char *text = case_filter_text(format_find_filter("pytest-benchmark", NULL), cases);
    g_assert_cmpstr(text, ==, ".py");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(each_harness_gets_its_own_syntax);
    ADD_TEST(a_filter_too_long_for_a_command_takes_all_cases);
    ADD_TEST(so_does_one_with_more_terms_than_pytest_can_parse);
    return g_test_run();
}
