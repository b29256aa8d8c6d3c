/* Reading traces of bench/gpu/workloads that were recorded on an H200. */
#include "runner/gpu/recording.h"
#include "runner/gpu/timings.h"
#include "tests/unit/test.h"
#include "util/list.h"
#include "util/own.h"

#include <math.h>

#define DEVICE "D 0 GPU-0 Model\nS 1 1 1 32 1 1 16 0 a\nS 1 1 1 32 1 1 16 0 b\n"

static Readings *read_folder(const char *folder, TraceRequest request, GError **error)
{
    g_autoptr(Trace) trace = trace_read(folder, &request, error);
    if (!trace)
        return NULL;
    Readings *readings = record_list_new();
    readings_add(readings, SOURCE_PROCESS, NULL, "paused",
                 timings_paused(trace, (Interval){0, G_MAXINT64}), UNIT_SECONDS);
    timings_read(trace, &request, readings);
    return readings;
}

static Readings *read_recorded(const char *name, const char *range, GError **error)
{
    g_autofree char *folder = g_build_filename(FIXTURES, "gpu", name, NULL);
    char *ranges[] = {(char *)range, NULL};
    return read_folder(folder, (TraceRequest){.ranges = range ? ranges : NULL}, error);
}

static Readings *read_text(const char *text, TraceRequest request, GError **error)
{
    g_autofree char *folder = own_temporary(NULL);
    g_autofree char *path = g_build_filename(folder, "process", NULL);
    g_assert_true(file_write(path, text, strlen(text), NULL));
    Readings *readings = read_folder(folder, request, error);
    own_remove(folder, NULL);
    return readings;
}

static const Reading *find(const Readings *readings, const char *pattern)
{
    g_assert_nonnull(readings);
    FOR_EACH (const Reading, reading, readings) {
        g_autofree char *id = reading_id(reading, NULL);
        if (g_pattern_match_simple(pattern, id))
            return reading;
    }
    return NULL;
}

static double value(const Readings *readings, const char *pattern)
{
    const Reading *reading = find(readings, pattern);
    return reading ? reading->value : 0;
}

static double launches(const Readings *readings, const char *pattern)
{
    const Reading *reading = find(readings, pattern);
    return reading ? reading->launches.count : 0;
}

static gint64 nanoseconds(const Readings *readings, const char *pattern)
{
    return llround(value(readings, pattern) * 1e9);
}

static void every_way_to_launch_is_counted_in_its_own_range(void)
{
    static const struct {
        const char *range, *kernel;
        int count;
    } ways[] = {{"runtime", "spill/*:kernel_time", 1},        {"driver", "shift/*:kernel_time", 1},
                {"graph", "offset/*:kernel_time", 6},         {"thread", "reduce/*:kernel_time", 1},
                {"child", "mark/*:kernel_time", 1},           {"streams", "scale/*:kernel_time", 2},
                {"copies", "[copy to host]/*:kernel_time", 1}};
    for (size_t i = 0; i < G_N_ELEMENTS(ways); i++) {
        g_autoptr(Readings) readings = read_recorded("everything", ways[i].range, NULL);
        for (size_t other = 0; other < G_N_ELEMENTS(ways); other++)
            g_assert_cmpint(launches(readings, ways[other].kernel), ==,
                            other == i ? ways[i].count : 0);
    }
}

static void overlapping_streams_count_once(void)
{
    g_autoptr(Readings) readings = read_recorded("everything", "streams", NULL);
    double ratio = value(readings, "gpu_time") / value(readings, "scale/*:kernel_time");
    g_assert_cmpfloat_with_epsilon(ratio, 1.02, 0.02);
    g_assert_cmpint(nanoseconds(readings, "gpu_time"), ==, nanoseconds(readings, "*:range_time"));
}

static void devices_add_up(void)
{
    g_autoptr(Readings) readings = read_text(
        DEVICE "W 100 200 0 1 0\nW 150 250 1 2 0\nD 1 GPU-1 Model\n", (TraceRequest){0}, NULL);
    g_assert_cmpint(nanoseconds(readings, "gpu_time"), ==, 200);
    g_assert_cmpint(nanoseconds(readings, "gpu_span"), ==, 150);
}

static void a_kernel_has_the_facts_of_its_launch(void)
{
    g_autoptr(Readings) readings = read_recorded("everything", NULL, NULL);
    g_autofree char *facts = facts_join(find(readings, "spill/*:kernel_time")->facts, ", ");
    g_assert_cmpstr(facts, ==, "registers=32, shared memory=0 B, grid=1, block=32");
}

static void a_range_leaves_out_the_warm_up(void)
{
    g_autoptr(Readings) all = read_recorded("steps-base", NULL, NULL);
    g_autoptr(Readings) inside = read_recorded("steps-base", "st*", NULL);
    g_assert_cmpint(launches(all, "scale/*:kernel_time"), ==, 13);
    g_assert_cmpint(launches(inside, "scale/*:kernel_time"), ==, 12);
}

static void threads_with_ranges_of_their_own_do_not_mix(void)
{
    g_autoptr(Readings) readings =
        read_text(DEVICE "( 1 0 one\n( 2 0 two\nC 1 1\nC 2 2\nC 1 3\n) 1 0\n) 2 0\n"
                         "W 100 110 0 1 0\nW 500 900 0 2 1\nW 120 130 0 3 0\n",
                  (TraceRequest){0}, NULL);
    g_assert_cmpint(nanoseconds(readings, "one:range_time"), ==, 30);
    g_assert_cmpint(nanoseconds(readings, "two:range_time"), ==, 400);
}

static void a_service_counts_only_while_its_client_runs(void)
{
    g_autoptr(Readings) readings =
        read_text(DEVICE "W 100 200 0 1 0\nW 300 330 0 2 1\nW 500 600 0 3 0\n",
                  (TraceRequest){.window = {250, 400}}, NULL);
    g_assert_cmpint(nanoseconds(readings, "gpu_time"), ==, 30);
    g_assert_null(find(readings, "a/*"));
}

static void a_cold_cache_slows_the_kernel_and_its_flush_is_in_no_figure(void)
{
    g_autoptr(Readings) warm = read_recorded("latency-warm", "twice", NULL);
    g_autoptr(Readings) cold = read_recorded("latency-cold-range", "twice", NULL);
    g_assert_cmpfloat(value(cold, "chase/*:kernel_time"), >, 1.4 * value(warm, "chase/*_time"));
    g_assert_null(find(cold, "[memset]*"));

    g_autoptr(Readings) readings =
        read_text(DEVICE "( 1 0 r\nC 1 1\nC 1 2\n) 1 0\n"
                         "F 100 200 0\nW 200 210 0 1 0\nF 212 312 0\nW 315 325 0 2 0\n",
                  (TraceRequest){0}, NULL);
    g_assert_cmpint(nanoseconds(readings, "gpu_time"), ==, 20);
    g_assert_cmpint(nanoseconds(readings, "gpu_span"), ==, 25);
    g_assert_cmpint(nanoseconds(readings, "r:range_time"), ==, 25);
    g_assert_cmpint(nanoseconds(readings, "paused"), ==, 200);
}

static void the_loop_counts_the_host_at_both_ends_of_a_pass(void)
{
    TraceRequest request = {.ranges = (char *[]){"r", NULL}};
    g_autoptr(Readings) readings =
        read_text(DEVICE "T 100\n( 1 0 r\nC 1 1\nT 300\n) 1 0\n"
                         "T 400\n( 1 0 r\nC 1 2\nT 410\n) 1 0\nW 200 210 0 1 0\nW 420 430 0 2 0\n",
                  request, NULL);
    g_assert_cmpint(nanoseconds(readings, "r:range_time"), ==, 10);
    g_assert_cmpint(nanoseconds(readings, "loop_time"), ==, 230);
}

static void time_that_a_process_was_held_counts_once_and_in_no_span(void)
{
    g_autoptr(GArray) stopped = g_array_new(FALSE, FALSE, sizeof(Interval));
    g_array_append_vals(stopped, (Interval[]){{10, 60}, {250, 900}}, 2);
    g_autoptr(Readings) readings = read_text(DEVICE "( 1 0 r\nC 1 1\nH 220 920\nC 1 2\n) 1 0\n"
                                                    "W 200 210 0 1 0\nW 930 940 0 2 0\n",
                                             (TraceRequest){.held = stopped}, NULL);
    g_assert_cmpint(nanoseconds(readings, "gpu_span"), ==, 40);
    g_assert_cmpint(nanoseconds(readings, "r:range_time"), ==, 40);
    g_assert_cmpint(nanoseconds(readings, "paused"), ==, 750);
}

/* Passes in which a kernel starts every 10 ns, and takes 5. */
static Readings *read_passes(const int *launches)
{
    g_autoptr(GString) text = g_string_new(DEVICE);
    for (int id = 1; *launches; launches++) {
        g_string_append(text, "( 1 0 r\n");
        for (int end = id + *launches; id < end; id++)
            g_string_append_printf(text, "C 1 %d\nW %d0 %d5 0 %d 0\n", id, id, id, id);
        g_string_append(text, ") 1 0\n");
    }
    return read_text(text->str, (TraceRequest){0}, NULL);
}

static void passes_that_are_alike_are_sliced_every_hundred_launches(void)
{
    g_autoptr(Readings) alike = read_passes((int[]){299, 200, 0});
    const GArray *slices = find(alike, "r:range_time")->slices;
    const double expected[] = {1000, 1985, 1000, 995};
    g_assert_cmpmem(slices->data, slices->len * sizeof(double), expected, sizeof expected);

    g_autoptr(Readings) unlike = read_passes((int[]){200, 300, 200, 0});
    g_assert_cmpuint(find(unlike, "r:range_time")->slices->len, ==, 0);
}

static void an_autotuners_trials_are_left_out(void)
{
    g_autoptr(Readings) readings = read_recorded("do_bench", NULL, NULL);
    g_assert_null(find(readings, "iterate/grid=524288*"));
    g_assert_null(find(readings, "iterate/grid=262144*"));
    g_assert_cmpint(launches(readings, "iterate/grid=16384*:kernel_time"), ==, 62);
}

/* Each digit is a burst of ten flushed launches in that shape, after one with no flush. */
static char *bursts(const char *shapes)
{
    GString *text = g_string_new("D 0 GPU-0 Model\nS 0 0 0 0 0 0 0 0 [memset]\n");
    for (int grid = 1; grid <= 3; grid++)
        g_string_append_printf(text, "S %d 1 1 32 1 1 16 0 k\n", grid);
    for (int at = 100000; *shapes; shapes++) {
        for (int i = 0; i <= 10; i++, at += 100000) {
            if (i)
                g_string_append_printf(text, "W %d %d 0 1 0\n", at, at + 50000);
            g_string_append_printf(text, "W %d %d 0 1 %c\n", at + 60000, at + 70000, *shapes);
        }
    }
    return g_string_free(text, FALSE);
}

static void only_a_return_to_a_shape_makes_trials_of_a_sweep(void)
{
    static const struct {
        const char *bursts;
        int kept[3];
    } runs[] = {{"123", {1, 1, 1}},  {"112233", {2, 2, 2}}, {"1232", {0, 1, 0}},
                {"1233", {0, 0, 1}}, {"1212", {1, 1, 0}},   {"121233", {1, 0, 1}}};
    for (size_t i = 0; i < G_N_ELEMENTS(runs); i++) {
        g_autofree char *text = bursts(runs[i].bursts);
        g_autoptr(Readings) readings = read_text(text, (TraceRequest){0}, NULL);
        g_test_message("%s", runs[i].bursts);
        for (int grid = 1; grid <= 3; grid++) {
            g_autofree char *id = g_strdup_printf("k/grid=%d,*:kernel_time", grid);
            g_assert_cmpint(launches(readings, id), ==, 11 * runs[i].kept[grid - 1]);
        }
    }
}

static void names_do_not_hold_a_files_hash(void)
{
    static const char *const names[][2] = {
        {"_ZN41_GLOBAL__N__31ac07e9_12_workloads_cu_main5scaleEPfi", "scale"},
        {"_ZN41_GLOBAL__N__29f723da_12_workloads_cu_main5scaleEPfi", "scale"},
        {"_ZN29_INTERNAL_0badf00d_4_a_cu_abc5scaleEPf", "scale"},
        {"__nv_static_20__0badf00d_4_a_cu_abc__Z5scalePf", "scale"},
        {"_ZN2ns4tileILi128EEEvPFviE", "ns::tile<128>"},
        {"triton_kernel", "triton_kernel"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        g_assert_cmpstr(kernel_name(names[i][0]), ==, names[i][1]);
}

static void a_process_that_calls_exit_directly_loses_nothing(void)
{
    g_autoptr(Readings) readings = read_recorded("ending-_exit", NULL, NULL);
    g_assert_cmpint(launches(readings, "scale/*:kernel_time"), ==, 10);
}

static void assert_refused(Readings *readings, GError *error, const char *cause)
{
    g_assert_null(readings);
    if (!strstr(error->message, cause))
        g_error("`%s` does not say `%s`", error->message, cause);
    g_error_free(error);
}

static void each_loss_is_an_error_with_its_cause(void)
{
    static const char *const recorded[][3] = {
        {"ending-kill", NULL, "lost its last GPU records"},
        {"rival", NULL, "another CUPTI client"},
        {"nothing", NULL, "nothing was launched"},
        {"steps-base", "stop", "named `stop`; the program's ranges include step"},
    };
    static const char *const written[][2] = {
        {DEVICE "W 1 2 0 1 0\nX 7\n", "dropped 7"},
        {DEVICE "W 0 0 0 1 0\n", "zero or reversed"},
        {DEVICE "W 9 8 0 1 0\n", "zero or reversed"},
        {DEVICE "W 9 1790000000000000000 0 1 0\n", "zero or reversed"},
        {DEVICE "W 1 2 0 1 0\nW 3 4 0", "cut short or damaged at line 5"},
        {DEVICE "W 1 2 0 1 2\n", "damaged"},
        {DEVICE "W 1 2 3 1 0\n", "did not describe"},
        {"! no CUPTI was found\n", "no CUPTI was found"},
        {"( 1 0 only\n", "no process started CUDA"},
        {"", "could not be written"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(recorded); i++) {
        GError *error = NULL;
        Readings *readings = read_recorded(recorded[i][0], recorded[i][1], &error);
        assert_refused(readings, error, recorded[i][2]);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(written); i++) {
        GError *error = NULL;
        Readings *readings = read_text(written[i][0], (TraceRequest){0}, &error);
        assert_refused(readings, error, written[i][1]);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(every_way_to_launch_is_counted_in_its_own_range);
    ADD_TEST(overlapping_streams_count_once);
    ADD_TEST(devices_add_up);
    ADD_TEST(a_kernel_has_the_facts_of_its_launch);
    ADD_TEST(a_range_leaves_out_the_warm_up);
    ADD_TEST(threads_with_ranges_of_their_own_do_not_mix);
    ADD_TEST(a_service_counts_only_while_its_client_runs);
    ADD_TEST(a_cold_cache_slows_the_kernel_and_its_flush_is_in_no_figure);
    ADD_TEST(passes_that_are_alike_are_sliced_every_hundred_launches);
    ADD_TEST(an_autotuners_trials_are_left_out);
    ADD_TEST(only_a_return_to_a_shape_makes_trials_of_a_sweep);
    ADD_TEST(names_do_not_hold_a_files_hash);
    ADD_TEST(a_process_that_calls_exit_directly_loses_nothing);
    ADD_TEST(each_loss_is_an_error_with_its_cause);
    ADD_TEST(time_that_a_process_was_held_counts_once_and_in_no_span);
    ADD_TEST(the_loop_counts_the_host_at_both_ends_of_a_pass);
    return g_test_run();
}
