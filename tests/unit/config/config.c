#include "config/config.h"

#include "config/differences.h"
#include "config/rows.h"
#include "config/tighten.h"
#include "tests/unit/test.h"
#include "util/list.h"

#define BENCHMARK "benchmarks:\n  - name: b\n    run: x\n"

static Config *parse(const char *text)
{
    g_autoptr(GError) error = NULL;
    Config *config = config_parse(text, strlen(text), CONFIG_FILE, &error);
    g_assert_no_error(error);
    return config;
}

static void assert_refused(const char *text, const char *expected)
{
    g_autoptr(GError) error = NULL;
    g_assert_null(config_parse(text, strlen(text), CONFIG_FILE, &error));
    g_autofree char *pattern = g_strconcat(CONFIG_FILE ":", expected, NULL);
    if (!g_pattern_match_simple(pattern, error->message))
        g_assert_cmpstr(error->message, ==, pattern);
}

static void a_mistake_gives_its_line_and_the_fix(void)
{
    static const char *const cases[][2] = {
        {BENCHMARK "    treshold: 2%\n", "4: unknown key `treshold`; did you mean `threshold`?"},
        {"treshold: 2%\n" BENCHMARK, "1: unknown key `treshold`; did you mean `threshold`?"},
        {BENCHMARK "    zzzzzz: 1\n", "4: unknown key `zzzzzz`; a benchmark takes name, run, *"},
        {BENCHMARK "    build: make\n", "4: `build` belongs to the top level*"},
        {BENCHMARK "    run: y\n", "4: duplicate key `run`, first on line 3*"},
        {BENCHMARK "  - {name: b, run: y}\n", "4: duplicate name `b`*"},
        {"threshold: 2\n" BENCHMARK, "1: *ambiguous*write 2%"},
        {"threshold: 2\n" BENCHMARK "    threshold: 1%\n", "1: *ambiguous*"},
        {"threshold: 0.02\n" BENCHMARK, "1: *ambiguous*write 2% or 0.02%"},
        {"threshold: 2,5%\n" BENCHMARK, "1: *not a percentage*"},
        {"threshold: -1%\n" BENCHMARK, "1: *not a percentage*"},
        {"build: [a, b]\n" BENCHMARK, "1: `build` takes a single value, not a list"},
        {"build:\n" BENCHMARK, "1: `build` has no value*"},
        {"benchmarks:\n  name: b\n", "2: `benchmarks` takes a list*"},
        {"benchmarks:\n  - name: b\n", "2: benchmark `b` needs `run`*"},
        {"benchmarks: []\n", "1: nothing is gated*"},
        {BENCHMARK "    gate: []\n", "1: nothing is gated*"},
        {"aliases: {a: b, c: a, b: c}\n" BENCHMARK, "1: `aliases` leads from `b` back to it*"},
        {"", "1: the file is empty*"},
        {BENCHMARK "    gpu: maybe\n", "4: *neither true nor false"},
        {BENCHMARK "    warmup: 0\n", "4: *not a whole number of 1 or more"},
        {BENCHMARK "    timeout: soon\n", "4: *not a duration*"},
        {BENCHMARK "    format: hyperfin\n", "4: *did you mean `hyperfine`?"},
        {BENCHMARK "    require: ['(']\n", "4: `require`: *"},
        {BENCHMARK "    phases: {a: 'took'}\n", "4: *captures no duration*"},
        {BENCHMARK "    matrix: {n: [1, 1]}\n", "4: *the value 1 twice*"},
        {BENCHMARK "    matrix: {a-b: [1]}\n", "4: *cannot name a variable*"},
        {BENCHMARK "    cold_cache: true\n", "4: `cold_cache` does nothing without `gpu`;*"},
        {BENCHMARK "    gpu: false\n    range: step\n", "5: `range` does nothing without `gpu`;*"},
        {BENCHMARK "    iterations: fixed\n", "2: `iterations: fixed` does nothing without `gpu`*"},
        {BENCHMARK "    higher_is_better: wall\n",
         "4: * nothing without `format` or `metrics` or*"},
        {BENCHMARK "    tolerance: {absolute: 1}\n", "4: * does nothing without `output`;*"},
        {BENCHMARK "    phases: {a: {pattern: '(?<value>1)', unit: s, tolerance: 5%}}\n",
         "4: `tolerance` does nothing without `same_as`;*"},
        {BENCHMARK "    phases: {a: {pattern: '(?<value>1)', unit: MB/s}}\n",
         "4: `MB/s` is not a unit of time*"},
        {"size_threshold: 5%\n" BENCHMARK, "1: * does nothing without `artifacts`;*"},
        {"build_timeout: 1h\n" BENCHMARK, "1: * does nothing without `build` or `test` or*"},
        {"prepare_timeout: 1h\n" BENCHMARK, "1: * does nothing without `prepare`;*"},
        {"artifacts: [../app]\n" BENCHMARK, "1: *outside the tree*"},
        {"ignore: [*.md]\n" BENCHMARK, "1: *starts with * in quotes"},
        {"benchmarks:\n\t- name: b\n", "2: *spaces, not tabs"},
        {"test: ! grep x y\n" BENCHMARK, "1: *leading ! as a tag*"},
        {BENCHMARK "    require: [\"\\d+\"]\n", "4: *single quotes*"},
        {BENCHMARK "# caf\xe9\n", "4: *save the file as UTF-8"},
        {BENCHMARK "---\nbuild: make\n", "5: a second document*"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_refused(cases[i][0], cases[i][1]);
}

static void input_past_a_limit_is_refused(void)
{
    g_autofree char *deep = g_strnfill(500000, '[');
    assert_refused(deep, "1: nested deeper than the limit of 32");
    g_autofree char *large = g_strnfill(CONFIG_LIMIT + 1, '#');
    assert_refused(large, "1: larger than the limit*");

    g_autoptr(GString) bomb = g_string_new("x-0: &a0 {x-k: v}\n");
    for (int level = 1; level < 30; level++)
        g_string_append_printf(bomb, "x-%d: &a%d {<<: [*a%d, *a%d, *a%d]}\n", level, level,
                               level - 1, level - 1, level - 1);
    g_string_append(bomb, "<<: *a29\n" BENCHMARK);
    assert_refused(bomb->str, "*more than the limit of 200000 values");
}

static void a_file_reads_the_same_however_it_was_saved(void)
{
    static const char *const texts[] = {
        "threshold: 2.5%\n" BENCHMARK,
        "threshold: 2.5 %\n" BENCHMARK,
        "threshold: '2.5\xc2\xa0%'\n" BENCHMARK,
        "\xEF\xBB\xBFthreshold: 2.5%\r\n\r\nbenchmarks:\r\n- name: b\r\n  run: x",
        "---\nx-common: &common {run: x, threshold: 2.5%}\nbenchmarks: [{<<: *common, name: "
        "b}]\n---\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_autoptr(Config) config = parse(texts[i]);
        g_assert_cmpfloat(config_benchmark(config, "b")->rules.threshold, ==, 0.025);
        g_assert_cmpstr(config_benchmark(config, "b")->run, ==, "x");
    }
}

static void a_key_that_is_switched_off_or_used_by_one_benchmark_is_fine(void)
{
    config_free(parse(BENCHMARK "    cold_cache: false\n    at_once: 1\n"));
    config_free(parse("prepare_timeout: 1h\n" BENCHMARK "  - {name: c, run: x, prepare: y}\n"));
}

static void only_plain_documentation_is_ignored_by_default(void)
{
    g_autoptr(Config) config = parse("build: embed docs/help.md\n" BENCHMARK);
    FOR_EACH_TEXT (path, ((char *[]){"README.md", "src/README.md", "docs/a/b.rst", "LICENSE-MIT",
                                     ".github/ISSUE_TEMPLATE/bug.md", NULL}))
        g_assert_true(config_ignores(config, path));
    FOR_EACH_TEXT (path, ((char *[]){"prompt.md", "src/docs/a.md", "tests/input.rst", "LICENSE-a.c",
                                     "LICENSE_check.py", "docs/conf.py", "docs/help.md", NULL}))
        g_assert_false(config_ignores(config, path));
}

static void a_benchmark_inherits_what_it_does_not_set(void)
{
    g_autoptr(Config) config =
        parse(BENCHMARK "  - {name: c, run: x, timeout: 1.5 min, threshold: 5%}\ntimeout: 30\n");
    const Benchmark *b = config_benchmark(config, "b"), *c = config_benchmark(config, "c");
    g_assert_cmpfloat(b->timeout, ==, 30);
    g_assert_cmpfloat(c->timeout, ==, 90);
    g_assert_cmpfloat(b->rules.threshold, ==, 0.02);
    g_assert_cmpfloat(b->rules.gpu_threshold, ==, 0.01);
    g_assert_cmpfloat(c->rules.gpu_threshold, ==, 0.05);
}

static void a_matrix_has_a_row_for_each_combination(void)
{
    g_autoptr(Config) config = parse(BENCHMARK "    matrix: {n: [1, 02], kind: [a, b]}\n");
    g_autoptr(GPtrArray) rows = config_rows(config, NULL);
    g_auto(GStrv) names = NULL;
    FOR_EACH (const MatrixRow, row, rows)
        strv_add(&names, row->name);
    g_autofree char *all = g_strjoinv(" ", names);
    g_assert_cmpstr(all, ==, "b/n=1,kind=a b/n=1,kind=b b/n=02,kind=a b/n=02,kind=b");
}

static void head_cannot_loosen_the_gate(void)
{
    g_autoptr(Config) base =
        parse("test: t\nartifacts: a\non_inconclusive: fail\naccept_label: ok\n" BENCHMARK
              "    output: stdout\n    forbid: bad\n    matrix: {n: [1, 2]}\n"
              "  - {name: gone, run: y}\n");
    g_autoptr(Config) head = parse(
        "threshold: 50%\nignore: ['*', README.md]\nsources: []\naccept_label: mine\n" BENCHMARK
        "    gate: memory\n    output: stdout\n    tolerance: {absolute: 9}\n"
        "    matrix: {n: [1]}\n    format: json\n    higher_is_better: '*'\n");
    g_auto(GStrv) notes = config_tighten(head, base);
    const Benchmark *b = config_benchmark(head, "b");
    g_assert_cmpfloat(b->rules.threshold, ==, 0.02);
    g_assert_true(b->rules.by_default[SIDE_BASE]);
    g_assert_null(b->rules.higher);
    g_assert_false(b->tolerance.absolute > 0);
    g_assert_true(strv_has(b->forbid, "bad"));
    g_assert_true(strv_has(((Axis *)b->matrix->pdata[0])->values, "2"));
    g_assert_cmpstrv(head->ignore, ((char *[]){"README.md", NULL}));
    g_assert_true(strv_has(head->sources, "*.c") && strv_has(head->artifacts, "a"));
    g_assert_cmpstr(head->test, ==, "t");
    g_assert_cmpstr(head->accept_label, ==, "ok");
    g_assert_cmpint(head->on_inconclusive, ==, INCONCLUSIVE_FAILS);
    g_assert_cmpint(config_benchmark(head, "gone")->only, ==, SIDE_BASE);
    g_assert_true(strv_has(notes, "`threshold` of b"));
}

static void head_may_tighten_it_or_rename_a_benchmark(void)
{
    g_autoptr(Config) base = parse(BENCHMARK);
    g_autoptr(Config) head =
        parse("aliases: {b: c}\nbenchmarks: [{name: c, run: x, threshold: 1%}]");
    config_relate(head, base);
    g_assert_null(config_tighten(head, base));
    g_assert_cmpuint(head->benchmarks->len, ==, 1);
    g_assert_cmpint(config_benchmark(head, "c")->only, ==, SIDE_COUNT);
    g_assert_cmpfloat(config_benchmark(head, "c")->rules.threshold, ==, 0.01);
}

#define SERVED BENCHMARK "    gpu: true\n    service:\n      start: s\n      ready: r\n"

static void a_key_that_changes_what_is_timed_is_named(void)
{
    static const char *const cases[][2] = {
        {SERVED "    before: y\n", "`before` of b"},
        {SERVED "      warmup: y\n", "`service` of b"},
        {SERVED "      reuse: true\n", "`service` of b"},
        {SERVED "    cold_cache: true\n", "`cold_cache` of b"},
        {SERVED "    iterations: fixed\n", "`iterations` of b"},
        {SERVED "      timeout: 1m\n    budget: 9m\n", ""},
    };
    g_autoptr(Config) base = parse(SERVED);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Config) head = parse(cases[i][0]);
        g_auto(GStrv) keys = config_work_differences(head, base);
        g_autofree char *named = strv_summary(keys, 9);
        g_assert_cmpstr(named, ==, cases[i][1]);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_set_nonfatal_assertions();
    ADD_TEST(a_mistake_gives_its_line_and_the_fix);
    ADD_TEST(input_past_a_limit_is_refused);
    ADD_TEST(a_file_reads_the_same_however_it_was_saved);
    ADD_TEST(a_key_that_is_switched_off_or_used_by_one_benchmark_is_fine);
    ADD_TEST(only_plain_documentation_is_ignored_by_default);
    ADD_TEST(a_benchmark_inherits_what_it_does_not_set);
    ADD_TEST(a_matrix_has_a_row_for_each_combination);
    ADD_TEST(head_cannot_loosen_the_gate);
    ADD_TEST(head_may_tighten_it_or_rename_a_benchmark);
    ADD_TEST(a_key_that_changes_what_is_timed_is_named);
    return g_test_run();
}
