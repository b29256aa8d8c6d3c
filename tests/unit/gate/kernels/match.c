/* Whole trials, on traces of bench/gpu/workloads that were recorded on an H200. */
#include "gate/verdict/trial.h"
#include "runner/gpu/timings.h"
#include "tests/unit/test.h"
#include "util/list.h"

/* A recorded trace, and what is done to the kernel named `kernel` in it. Zero changes nothing. */
typedef struct {
    const char *trace, *kernel;
    double slowdown;
    const char *renamed;
    bool removed;
    guint second; /* among the last so many launches, it is another case, `flush_cache` */
    double second_slowdown;
    const char *slowed; /* another kernel, which takes 3% longer */
    guint stall;        /* nanoseconds that each of its launches comes late */
    guint loading;      /* nanoseconds more, for its first one */
    guint block;
    bool picked; /* in every third process, half of its launches are of another, 1% slower kernel */
    guint fewer; /* launches that are cut off the end of the trace */
    bool refits; /* and a few more, which differ from run to run */
    guint sizes; /* the launches are a sweep over this many grids, each twice the last */
    guint halved; /* times that each of those grids is halved */
    bool pushes;  /* later work waits for its longer launches */
} Program;

static void edit_launch(Trace *trace, Work *work, const Program *program, guint size)
{
    Shape *shape = g_memdup2(work->shape, sizeof *shape);
    g_ptr_array_add(trace->shapes, shape);
    work->shape = shape;
    shape->name = program->renamed ? g_intern_string(program->renamed) : shape->name;
    shape->flushes = shape_may_flush(shape->name);
    shape->block[0] = program->block ? program->block : shape->block[0];
    shape->grid[0] = shape->grid[0] << size >> program->halved;
    double time = (double)(work->time.end - work->time.start) * (1 << size);
    work->time.end = work->time.start + (gint64)(time * (1 + program->slowdown));
}

static void edit_schedule(Trace *trace, const Program *program)
{
    gint64 late = 0;
    guint kept = 0;
    FOR_EACH_VALUE (Work, work, trace->work) {
        bool chosen = g_strcmp0(work->shape->name, program->kernel) == 0;
        late += chosen ? program->stall + (late ? 0 : program->loading) : 0;
        work->time = (Interval){work->time.start + late, work->time.end + late};
        if (g_strcmp0(work->shape->name, program->slowed) == 0)
            work->time.end += (work->time.end - work->time.start) * 3 / 100;
        if (!chosen || !program->removed)
            g_array_index(trace->work, Work, kept++) = *work;
    }
    g_array_set_size(trace->work, kept);
    late = 0;
    FOR_EACH_VALUE (Pass, pass, trace->passes) {
        pass->whole = pass->time =
            (Interval){pass->time.start + late, pass->time.end + late + program->stall};
        late += program->stall;
    }
}

static Readings *run(const Program *program, guint pair, const char *range)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *folder = g_build_filename(FIXTURES, "gpu", program->trace, NULL);
    char *ranges[] = {(char *)range, NULL};
    TraceRequest request = {.ranges = range ? ranges : NULL};
    g_autoptr(Trace) trace = trace_read(folder, &request, &error);
    g_assert_no_error(error);
    guint cut = program->fewer + (program->refits ? 2 * (pair % 3) : 0);
    g_array_set_size(trace->work, trace->work->len - cut);
    edit_schedule(trace, program);
    guint at = 0;
    gint64 until = 0;
    FOR_EACH_VALUE (Work, work, trace->work) {
        gint64 late = program->pushes ? MAX(until - work->time.start, 0) : 0;
        work->time = (Interval){work->time.start + late, work->time.end + late};
        Program second = {.renamed = "flush_cache", .slowdown = program->second_slowdown};
        bool last = trace->work->len - at <= program->second;
        Program rival = {.renamed = "reduce", .slowdown = 0.01};
        bool repicked = program->picked && pair % 3 == 0 && at < trace->work->len / 2;
        if (g_strcmp0(work->shape->name, program->kernel) == 0)
            edit_launch(trace, work,
                        repicked ? &rival
                        : last   ? &second
                                 : program,
                        program->sizes * at / trace->work->len);
        until = work->time.end;
        at++;
    }
    Readings *readings = record_list_new();
    timings_read(trace, &request, readings);
    return readings;
}

typedef struct {
    Program base, head;
    Iterations iterations;
    const char *gate, *range;
    const char *old_name, *new_name; /* an alias */
    double reported; /* if set, a harness gives a time: 1 on base, and this on head */
} Setup;

static GPtrArray *judge(Setup setup)
{
    char *gate[] = {(char *)setup.gate, NULL};
    GateRules rules = {DEFAULT_THRESHOLD, DEFAULT_GPU_THRESHOLD, setup.gate ? gate : NULL,
                       .iterations = setup.iterations};
    g_autoptr(Facts) aliases = facts_new();
    if (setup.old_name)
        facts_set(aliases, setup.old_name, setup.new_name);
    g_autoptr(Trial) trial =
        trial_new(&(TrialPlan){"b", "b", &rules, aliases, &(Account){FALSE_ALARM_BUDGET}});
    for (guint pair = 0; !trial_finished(trial); pair++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(Readings) base = run(&setup.base, pair, setup.range);
        g_autoptr(Readings) head = run(&setup.head, pair + 1, setup.range);
        if (setup.reported) {
            readings_add(base, SOURCE_HARNESS, "case", "time", 1, "ms");
            readings_add(head, SOURCE_HARNESS, "case", "time", setup.reported, "ms");
        }
        trial_add(trial, base, head, pair % 2, &error);
        g_assert_no_error(error);
        g_assert_true(trial_look(trial, (Room){0, MOST_PAIRS, MOST_PAIRS}, NULL));
        g_assert_cmpuint(pair, <, 20);
    }
    return trial_take_metrics(trial);
}

/* The gated rows that are not unchanged, as "ID=VERDICT ...". */
static char *outcome_of(const GPtrArray *metrics)
{
    GString *text = g_string_new(NULL);
    guint gated = 0;
    FOR_EACH (const Metric, metric, metrics) {
        gated += metric->gated;
        if (metric->gated && metric->verdict != VERDICT_UNCHANGED)
            g_string_append_printf(text, "%s%s=%s", text->len ? " " : "", metric->id,
                                   verdict_names[metric->verdict]);
    }
    g_assert_cmpuint(gated, >, 0);
    return g_string_free(text, FALSE);
}

#define ADAPTIVE .iterations = ITERATIONS_ADAPTIVE
#define UNDECIDED "b:gpu_time=inconclusive"
#define EXPECT(expected, ...)                                                                      \
    do {                                                                                           \
        g_autoptr(GPtrArray) judged = judge((Setup){__VA_ARGS__});                                 \
        g_autofree char *outcome = outcome_of(judged);                                             \
        g_assert_cmpstr(outcome, ==, expected);                                                    \
    } while (0)

#define STEPS(change) .base = {"steps-base"}, .head = {"steps-" change}, .range = "step"
#define DO_BENCH(...)                                                                              \
    {                                                                                              \
        "do_bench", "iterate", .refits = true, __VA_ARGS__                                         \
    }

static void assert_fact(const Metric *metric, const char *name, const char *base, const char *head)
{
    g_assert_cmpstr(facts_get(metric->facts[SIDE_BASE], name), ==, base);
    g_assert_cmpstr(facts_get(metric->facts[SIDE_HEAD], name), ==, head);
}

static void a_slower_kernel_fails_and_is_named(void)
{
    EXPECT("b:gpu_time=regression b/step:range_time=regression b/scale:kernel_time=regression",
           STEPS("slower"));
}

static void a_faster_kernel_does_not_hide_a_slower_one(void)
{
    g_autoptr(GPtrArray) metrics =
        judge((Setup){{"steps-base"}, {"steps-slower", "reduce", .slowdown = -0.3}});
    g_assert_cmpint(metrics_find(metrics, "b:gpu_time")->verdict, ==, VERDICT_IMPROVEMENT);
    g_assert_true(metric_fails(metrics_find(metrics, "b/scale:kernel_time")));
}

static void fusion_passes_under_a_new_name_or_an_old_one(void)
{
    EXPECT("b:gpu_time=improvement b/step:range_time=improvement", STEPS("fused"));
    EXPECT("b:gpu_time=improvement b/step:range_time=improvement", STEPS("absorbed"));
}

static bool fails(Program base, Program head, const char *id)
{
    g_autoptr(GPtrArray) metrics = judge((Setup){base, head});
    return metric_fails(metrics_find(metrics, id));
}

static void where_launches_are_gone_the_total_decides(void)
{
    Program base = {"steps-base"},
            head = {"steps-base", "scale", .removed = true, .slowed = "reduce"};
    g_autoptr(GPtrArray) metrics = judge((Setup){base, head});
    const Metric *reduce = metrics_find(metrics, "b/reduce:kernel_time");
    g_assert_false(metric_fails(reduce));
    g_assert_nonnull(strstr(reduce->note, "launches are gone"));
}

static void an_alias_may_give_a_name_or_a_whole_id(void)
{
    static const char *const aliases[][2] = {
        {"scale", "other"},
        {"b/scale:kernel_time", "b/other:kernel_time"},
        {"b/scale/grid=256,block=256:kernel_time", "b/other/grid=256,block=256:kernel_time"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(aliases); i++)
        EXPECT("b/other:kernel_time=regression", {"steps-base"},
               {"steps-slower", "scale", .renamed = "other"}, .gate = "kernel_time",
               .old_name = aliases[i][0], .new_name = aliases[i][1]);
    EXPECT("", {"steps-base"}, {"steps-base"}, .old_name = "b/scale:kernel_time",
           .new_name = "b/shift:kernel_time");
}

static void an_autotuners_picks_are_no_time_budget_and_no_change(void)
{
    Program tuned = {"steps-base", "scale", .picked = true};
    g_autoptr(GPtrArray) metrics = judge((Setup){tuned, tuned});
    g_autofree char *outcome = outcome_of(metrics);
    g_assert_cmpstr(outcome, ==, "");
    g_assert_true(metrics_find(metrics, "b:gpu_time")->gated);

    Program slower = tuned;
    slower.slowed = "shift";
    g_assert_true(fails(tuned, slower, "b/shift:kernel_time"));
}

static void a_span_that_waits_for_the_host_has_its_threshold(void)
{
    g_autoptr(GPtrArray) busy = judge((Setup){STEPS("base")});
    g_autoptr(GPtrArray) idle =
        judge((Setup){{"steps-stalled"}, {"steps-stalled"}, .range = "step"});
    g_assert_cmpfloat(metrics_find(busy, "b/step:range_time")->threshold, ==, 0.01);
    g_assert_cmpfloat(metrics_find(idle, "b/step:range_time")->threshold, ==, 0.02);
    g_assert_cmpfloat(metrics_find(idle, "b:gpu_time")->threshold, ==, 0.01);
}

static void a_new_name_elsewhere_does_not_spoil_a_fusion(void)
{
    Program head = {"steps-absorbed", "mark", .renamed = "other"};
    g_assert_false(fails((Program){"steps-base"}, head, "b/scale:kernel_time"));
}

static void loading_neither_hides_a_stall_nor_looks_like_one(void)
{
    Program base = {"steps-base", "shift", .loading = 1000000000}, head = base;
    head.loading += 50000000;
    EXPECT("", base, head);
    head.stall = 20000;
    EXPECT("b:loop_time=regression", base, head);
}

static void a_small_stall_fails_in_a_range_that_a_glob_chose(void)
{
    EXPECT("b:loop_time=regression", .base = {"steps-base"},
           .head = {"steps-base", "shift", .stall = 20000}, .range = "st*");
}

static void a_failing_total_stands_for_the_loop_but_not_for_a_stall(void)
{
    Program base = {"steps-base"}, head = {"steps-base", "scale", .slowdown = 0.1, .pushes = true};
    g_assert_true(fails(base, head, "b:gpu_time"));
    g_assert_false(fails(base, head, "b:loop_time"));
    head.stall = 200000;
    g_assert_true(fails(base, head, "b:loop_time"));
}

static void a_fusion_that_loses_time_fails(void)
{
    g_autoptr(GPtrArray) metrics = judge(
        (Setup){{"steps-base"}, {"steps-absorbed", "scale", .slowdown = 0.3, .pushes = true}});
    g_assert_true(metric_fails(metrics_find(metrics, "b:gpu_time")));
}

static void a_reshaped_kernel_is_matched_by_name_and_explained(void)
{
    EXPECT("", {"steps-base"}, {"steps-base", "scale", .block = 128});
    g_autoptr(GPtrArray) metrics = judge((Setup){STEPS("reshaped")});
    const Metric *scale = metrics_find(metrics, "b/scale:kernel_time");
    g_assert_true(metric_fails(scale));
    assert_fact(scale, "block", "256", "128");
    assert_fact(scale, "grid", "256", "512");
    g_assert_cmpfloat_with_epsilon(scale->share, 42.0 / 172, 0.01);
}

static void the_total_decides_on_a_renamed_kernel(void)
{
    EXPECT("", STEPS("renamed"));
    EXPECT("b:gpu_time=regression", .base = {"steps-base"},
           .head = {"steps-slower", "scale", .renamed = "other"});
}

static void renaming_the_only_gated_kernel_leaves_the_total_gated(void)
{
    EXPECT("b:gpu_time=regression", .base = {"steps-base"},
           .head = {"steps-slower", "scale", .renamed = "other"}, .gate = "scale");
}

static void a_host_that_stalls_fails_with_or_without_a_named_range(void)
{
    EXPECT("b/step:range_time=regression", STEPS("stalled"));
    EXPECT("b:gpu_span=regression b:loop_time=regression b/step:range_time=regression",
           .base = {"steps-base"}, .head = {"steps-stalled"});
}

static void twice_the_launches_fail_and_are_named(void)
{
    EXPECT("b:gpu_time=regression b/step:range_time=regression b/reduce:kernel_total=regression",
           STEPS("doubled"));
    g_autoptr(GPtrArray) metrics = judge((Setup){STEPS("doubled")});
    assert_fact(metrics_find(metrics, "b/reduce:kernel_total"), "launches", "12", "24");
}

static void a_small_kernel_is_gated_only_by_name(void)
{
    EXPECT("", STEPS("small"));
    EXPECT("b/mark:kernel_time=regression", STEPS("small"), .gate = "mark");
}

static void under_a_time_budget_a_slower_kernel_fails(void)
{
    const char *failure = "b/iterate:kernel_time=regression";
    EXPECT(failure, DO_BENCH(), DO_BENCH(.slowdown = 0.03, .fewer = 8), ADAPTIVE);
    EXPECT(failure, DO_BENCH(), DO_BENCH(.slowdown = 0.03, .fewer = 8, .block = 256), ADAPTIVE);
}

static void under_a_time_budget_a_faster_kernel_never_fails(void)
{
    EXPECT("b/iterate:kernel_time=improvement", DO_BENCH(.fewer = 16), DO_BENCH(.slowdown = -0.03),
           ADAPTIVE);
}

static void what_a_harness_reports_decides_whatever_its_kernels_do(void)
{
    Program head = DO_BENCH(.renamed = "other", .sizes = 3);
    for (Iterations said = ITERATIONS_UNDECLARED; said <= ITERATIONS_ADAPTIVE; said += 2) {
        EXPECT("", DO_BENCH(.fewer = 16), head, said, .reported = 1);
        EXPECT("", DO_BENCH(), DO_BENCH(.slowdown = 0.1), said, .reported = 1);
        EXPECT("b/case:time=regression", DO_BENCH(), head, said, .reported = 1.03);
    }
    EXPECT("b/iterate:kernel_time=regression", DO_BENCH(), DO_BENCH(.slowdown = 0.1), ADAPTIVE,
           .gate = "b/iterate:kernel_time", .reported = 1);
}

static void counts_that_vary_leave_the_totals_undecided_until_iterations_is_set(void)
{
    Program base = DO_BENCH(.fewer = 16), head = DO_BENCH();
    EXPECT(UNDECIDED, base, head);
    EXPECT(UNDECIDED " b/iterate:kernel_time=regression", base, DO_BENCH(.slowdown = 0.03));
    EXPECT("", base, head, ADAPTIVE);
    g_autoptr(GPtrArray) metrics = judge((Setup){base, head, ITERATIONS_FIXED});
    g_assert_true(metric_fails(metrics_find(metrics, "b:gpu_time")));
}

static void a_block_size_in_a_template_takes_an_alias(void)
{
    Program base = DO_BENCH(.renamed = "k<128>");
    Program head = DO_BENCH(.renamed = "k<256>", .block = 256, .slowdown = 0.03);
    EXPECT(UNDECIDED, base, head, ADAPTIVE);
    EXPECT("b/k<256>:kernel_time=regression", base, head, ADAPTIVE, .old_name = "k<128>",
           .new_name = "k<256>");
}

static void a_sweep_is_judged_only_while_its_grids_stay(void)
{
    EXPECT("", DO_BENCH(.sizes = 3), DO_BENCH(.sizes = 3), ADAPTIVE);
    EXPECT(UNDECIDED, DO_BENCH(.sizes = 3), DO_BENCH(.sizes = 3, .halved = 1), ADAPTIVE);
}

static void a_case_that_comes_or_goes_is_no_regression(void)
{
    Program one = DO_BENCH(.fewer = 24);
    EXPECT("", DO_BENCH(.second = 24, .second_slowdown = -0.9), one, ADAPTIVE);
    EXPECT(UNDECIDED, one, DO_BENCH(.second = 24, .second_slowdown = 2), ADAPTIVE);
}

static void under_do_bench_a_kernel_named_like_a_flush_is_measured(void)
{
    EXPECT("b/flush_cache:kernel_time=regression", DO_BENCH(.second = 24),
           DO_BENCH(.second = 24, .second_slowdown = 0.03), ADAPTIVE);
}

static void elsewhere_only_a_flush_that_names_l2_is_the_harnesses(void)
{
    EXPECT("b/flush_kv:kernel_time=regression", {"steps-base", "reduce", .renamed = "flush_kv"},
           {"steps-base", "reduce", 0.03, "flush_kv"}, ITERATIONS_ADAPTIVE);
    EXPECT("", {"steps-base", "reduce", .renamed = "flush_l2"},
           {"steps-base", "reduce", 0.03, "flush_l2"}, ITERATIONS_ADAPTIVE);
}

static void unmatched_kernels_with_other_counts_are_never_unchanged(void)
{
    EXPECT("b:gpu_time=inconclusive", DO_BENCH(), DO_BENCH(.renamed = "other", .fewer = 4),
           ADAPTIVE);

    /* Twice the launches at half the time each: the same total, which may be a budget. */
    Program twice = {"steps-doubled", "reduce", .slowdown = -0.5, .renamed = "other"};
    EXPECT("b:gpu_time=inconclusive", {"steps-base"}, twice, ITERATIONS_ADAPTIVE, "gpu_time");
    EXPECT("", {"steps-base"}, twice, ITERATIONS_FIXED, "gpu_time");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(a_slower_kernel_fails_and_is_named);
    ADD_TEST(a_faster_kernel_does_not_hide_a_slower_one);
    ADD_TEST(fusion_passes_under_a_new_name_or_an_old_one);
    ADD_TEST(where_launches_are_gone_the_total_decides);
    ADD_TEST(an_alias_may_give_a_name_or_a_whole_id);
    ADD_TEST(an_autotuners_picks_are_no_time_budget_and_no_change);
    ADD_TEST(a_span_that_waits_for_the_host_has_its_threshold);
    ADD_TEST(a_new_name_elsewhere_does_not_spoil_a_fusion);
    ADD_TEST(loading_neither_hides_a_stall_nor_looks_like_one);
    ADD_TEST(a_small_stall_fails_in_a_range_that_a_glob_chose);
    ADD_TEST(a_failing_total_stands_for_the_loop_but_not_for_a_stall);
    ADD_TEST(a_fusion_that_loses_time_fails);
    ADD_TEST(a_reshaped_kernel_is_matched_by_name_and_explained);
    ADD_TEST(the_total_decides_on_a_renamed_kernel);
    ADD_TEST(renaming_the_only_gated_kernel_leaves_the_total_gated);
    ADD_TEST(a_host_that_stalls_fails_with_or_without_a_named_range);
    ADD_TEST(twice_the_launches_fail_and_are_named);
    ADD_TEST(a_small_kernel_is_gated_only_by_name);
    ADD_TEST(under_a_time_budget_a_slower_kernel_fails);
    ADD_TEST(under_a_time_budget_a_faster_kernel_never_fails);
    ADD_TEST(what_a_harness_reports_decides_whatever_its_kernels_do);
    ADD_TEST(counts_that_vary_leave_the_totals_undecided_until_iterations_is_set);
    ADD_TEST(a_block_size_in_a_template_takes_an_alias);
    ADD_TEST(a_sweep_is_judged_only_while_its_grids_stay);
    ADD_TEST(a_case_that_comes_or_goes_is_no_regression);
    ADD_TEST(under_do_bench_a_kernel_named_like_a_flush_is_measured);
    ADD_TEST(elsewhere_only_a_flush_that_names_l2_is_the_harnesses);
    ADD_TEST(unmatched_kernels_with_other_counts_are_never_unchanged);
    return g_test_run();
}
