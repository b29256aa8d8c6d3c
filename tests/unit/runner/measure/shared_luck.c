/* A side's copies load as one group, so they might share their luck. The recording has 20 gates of
 * one unchanged PyTorch program on an H100. A line is a metric of one gate: its measure, base's 14
 * values in microseconds, and then head's. With --verbose this prints the figures. */
#include "gate/verdict/statistics.h"
#include "tests/unit/runner/measure/mock.h"
#include "tests/unit/test.h"

#define GATES 20
#define COPIES 14

/* Without shared luck, Fisher's ratio is higher in one recording of a hundred. */
#define HIGHEST_BY_CHANCE 2.0

typedef struct {
    double values[GATES][SIDE_COUNT][COPIES];
    guint gates;
} Recording;

static Recording recording_of(const char *measure)
{
    g_autofree char *text = NULL;
    g_assert_true(g_file_get_contents(FIXTURES "/noise/h100-sides.txt", &text, NULL, NULL));
    Recording recording = {0};
    for (char *at = text; recording.gates < GATES && (at = strstr(at, measure));
         recording.gates++) {
        at += strlen(measure);
        for (guint i = 0; i < SIDE_COUNT * COPIES; i++)
            recording.values[recording.gates][i / COPIES][i % COPIES] = g_ascii_strtod(at, &at);
    }
    g_assert_cmpuint(recording.gates, >=, GATES - 1);
    return recording;
}

/* How much the gates' mean changes vary, over what the spread of their pairs would explain. */
static double fishers_ratio(const char *measure)
{
    Recording recording = recording_of(measure);
    double between = 0, within = 0, largest = 0;
    for (guint gate = 0; gate < recording.gates; gate++) {
        double changes[COPIES];
        for (guint i = 0; i < COPIES; i++)
            changes[i] =
                log(recording.values[gate][SIDE_HEAD][i] / recording.values[gate][SIDE_BASE][i]);
        double mean = values_mean(changes, COPIES);
        between += COPIES * mean * mean;
        largest = fmax(largest, fabs(mean));
        for (guint i = 0; i < COPIES; i++)
            within += pow(changes[i] - mean, 2) / (COPIES - 1);
    }
    g_test_message("%s: ratio %.2f, largest mean change %.2f%%", measure, between / within,
                   100 * largest);
    return between / within;
}

static void times_in_turns_have_no_offset_between_the_sides(void)
{
    g_assert_cmpfloat(fishers_ratio("gpu_time"), <, HIGHEST_BY_CHANCE);
    g_assert_cmpfloat(fishers_ratio("range_time"), <, HIGHEST_BY_CHANCE);
    g_assert_cmpfloat(fishers_ratio("loop_time"), <, HIGHEST_BY_CHANCE);
}

/* This is why a crowd does not judge it. */
static void wall_time_has_one(void)
{
    g_assert_cmpfloat(fishers_ratio("wall"), >, HIGHEST_BY_CHANCE);
}

typedef struct {
    double (*values)[COPIES];
    double effect;
    guint taken[SIDE_COUNT];
} Replay;

static bool run_recorded(Mock *mock, const Block *block G_GNUC_UNUSED, guint arm,
                         guint alive G_GNUC_UNUSED, Readings *readings,
                         GError **error G_GNUC_UNUSED)
{
    Replay *replay = mock->data;
    double value = replay->values[arm][replay->taken[arm]++ % COPIES];
    return readings_add(readings, SOURCE_DEVICE, NULL, "gpu_time",
                        value * (1 + arm * replay->effect), "us");
}

static guint gates_that_fail(double effect)
{
    Recording recording = recording_of("gpu_time");
    GateRules rules = {.gpu_threshold = 0.01};
    guint failed = 0;
    for (guint gate = 0; gate < recording.gates; gate++) {
        Mock mock = {run_recorded, 1, .data = &(Replay){recording.values[gate], effect}};
        g_auto(Course) course = mock_course(&mock, &rules, COPIES, SIDE_COUNT * COPIES, gate);
        course.retune = mock_retune;
        g_assert_true(course_run(&course, NULL));
        failed += metric_fails(course.arms[SIDE_HEAD].metrics->pdata[0]);
    }
    return failed;
}

static void with_their_true_sides_all_pass_and_two_percent_fails(void)
{
    g_assert_cmpuint(gates_that_fail(0), ==, 0);
    g_assert_cmpuint(gates_that_fail(0.02), ==, GATES);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(times_in_turns_have_no_offset_between_the_sides);
    ADD_TEST(wall_time_has_one);
    ADD_TEST(with_their_true_sides_all_pass_and_two_percent_fails);
    return g_test_run();
}
