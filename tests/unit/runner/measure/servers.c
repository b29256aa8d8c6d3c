/* Whole gates on recorded servers. Each line of a recording is one request to each of the live
 * token servers on an H200, in milliseconds. With --verbose this prints the rates. */
#include "gate/verdict/runs.h"
#include "gate/verdict/statistics.h"
#include "tests/unit/runner/measure/mock.h"
#include "tests/unit/test.h"

#define SERVERS 14
#define BUDGET 300

/* Seconds, for a request with its client's start, and for a server's share of starting them all. */
#define RUN 0.16
#define START 1.0

typedef struct {
    const char *path;
    int rounds, servers;
    double times[24][28];
} Recording;

static Recording quiet = {FIXTURES "/noise/h200-servers.txt", 24, 14},
                 busy = {FIXTURES "/noise/h200-servers-busy.txt", 13, 28};

static void read_recording(Recording *recording)
{
    g_autofree char *text = NULL;
    g_assert_true(g_file_get_contents(recording->path, &text, NULL, NULL));
    char *at = text;
    for (int i = 0; i < recording->rounds * recording->servers; i++)
        recording->times[i / recording->servers][i % recording->servers] = g_ascii_strtod(at, &at);
}

typedef struct {
    const Recording *recording;
    double effect;
    GRand *random;
    guint starts, runs;
    double noise; /* that each run gets on top of the recording's */
} Row;

typedef struct {
    Instance instance;
    Row *row;
    int server, round;
    GPtrArray *runs;
} Visit;

/* A pair has two different servers, over the same stretch of the recording. */
static Instance *open_visit(Block *block, guint arm, GError **error G_GNUC_UNUSED)
{
    Row *row = block->rig;
    const Visit *other = block->instances->len % SIDE_COUNT
                             ? block->instances->pdata[block->instances->len - 1]
                             : NULL;
    int servers = row->recording->servers;
    Visit visit = {{arm, ACTIVITY_WAITING},
                   row,
                   other ? (other->server + g_rand_int_range(row->random, 1, servers)) % servers
                         : g_rand_int_range(row->random, 0, servers),
                   other ? other->round : g_rand_int_range(row->random, 0, row->recording->rounds),
                   g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref)};
    bool starts = block->company->rig == row;
    row->starts += starts;
    mock_now += starts * START;
    return g_memdup2(&visit, sizeof visit);
}

static bool answer(Instance *instance, GError **error G_GNUC_UNUSED)
{
    Visit *visit = (Visit *)instance;
    const Recording *recording = visit->row->recording;
    Readings *run = record_list_new();
    double factor = (1 + instance->arm * visit->row->effect) *
                    (visit->row->noise ? jitter(visit->row->random, visit->row->noise) : 1);
    readings_add(run, SOURCE_HARNESS, "latency", "value",
                 factor * recording->times[visit->round++ % recording->rounds][visit->server],
                 "ms");
    g_ptr_array_add(visit->runs, run);
    instance->latest = run;
    visit->row->runs++;
    mock_now += RUN;
    return true;
}

static void close_visits(GPtrArray *visits)
{
    FOR_EACH (Visit, visit, visits)
        g_assert_true(
            runs_combine(visit->runs, "b", visit->instance.readings = record_list_new(), NULL));
}

static void visit_free(void *data)
{
    Visit *visit = data;
    g_ptr_array_unref(visit->runs);
    g_ptr_array_unref(visit->instance.readings);
    g_free(visit);
}

static const Driver replay = {"servers", "in turns",   open_visit, NULL,
                              answer,    close_visits, visit_free};
static const GateRules rules = {DEFAULT_THRESHOLD};

static Course course_of(Row *row, guint32 seed)
{
    Course course = mock_course(NULL, &rules, 1, BUDGET, seed);
    course.plan = (Plan){&replay, SERVERS, .costly = true, .serial = RUN, .repeats = true};
    course.rig = row;
    return course;
}

static Verdict verdict_of(const Course *course)
{
    return metrics_find(course->arms[SIDE_HEAD].metrics, "b/latency:value")->verdict;
}

/* The share of the gates that had this verdict. */
static double share_of(const Recording *recording, Verdict verdict, double effect, guint gates)
{
    guint count = 0, at_once = 0;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autofree double *runs = g_new(double, gates);
    for (guint seed = 0; seed < gates; seed++) {
        Row row = {recording, effect, random};
        g_auto(Course) course = course_of(&row, seed);
        g_assert_true(course_run(&course, NULL));
        count += verdict_of(&course) == verdict;
        at_once += row.starts == SIDE_COUNT * SERVERS;
        runs[seed] = row.runs;
    }
    g_test_message("effect %g: %u of %u %s; %u with one block; a median of %g runs", effect, count,
                   gates, verdict_names[verdict], at_once, values_median(runs, gates, NULL));
    return (double)count / gates;
}

static void with_no_change_at_most_one_gate_in_a_hundred_fails(void)
{
    g_assert_cmpfloat(share_of(&quiet, VERDICT_REGRESSION, 0, 500), <=, 0.01);
    g_assert_cmpfloat(share_of(&quiet, VERDICT_REGRESSION, 0.01, 400), <=, 0.015);
    g_assert_cmpfloat(share_of(&quiet, VERDICT_UNCHANGED, 0, 200), >=, 0.95);
}

static void a_slowdown_fails_and_is_not_called_unchanged(void)
{
    g_assert_cmpfloat(share_of(&quiet, VERDICT_REGRESSION, 0.05, 200), >=, 0.99);
    g_assert_cmpfloat(share_of(&quiet, VERDICT_UNCHANGED, 0.03, 300), <=, 0.01);
}

/* There, a request took up to half as long again as the quickest. */
static void a_busy_host_costs_time_and_no_wrong_verdict(void)
{
    g_assert_cmpfloat(share_of(&busy, VERDICT_REGRESSION, 0, 300), <=, 0.01);
    g_assert_cmpfloat(share_of(&busy, VERDICT_UNCHANGED, 0.03, 300), <=, 0.01);
    g_assert_cmpfloat(share_of(&busy, VERDICT_REGRESSION, 0.05, 100), >=, 0.9);
}

/* Knowing the change to within the margin would take over twenty. */
static void a_plain_slowdown_of_noisy_servers_takes_few_rounds(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    Row row = {&quiet, 0.15, random, .noise = 0.04};
    g_auto(Course) course = course_of(&row, 1);
    g_assert_true(course_run(&course, NULL));
    g_assert_cmpint(verdict_of(&course), ==, VERDICT_REGRESSION);
    g_assert_cmpuint(row.runs, ==, 4 * SIDE_COUNT * SERVERS);
}

static void ending_the_rounds_early_adds_no_drift_to_the_history(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    double shown = 0, chained = 0, gates = 600;
    for (guint seed = 0; seed < gates; seed++) {
        g_auto(Course) course = course_of(&(Row){&quiet, 0, random, .noise = 0.03}, seed);
        g_assert_true(course_run(&course, NULL));
        const Metric *latency = metrics_find(course.arms[SIDE_HEAD].metrics, "b/latency:value");
        shown += latency->change / gates;
        chained += latency->unbiased / gates;
    }
    g_test_message("a mean change of %.3f%%, and %.3f%% in the history", 100 * shown,
                   100 * chained);
    g_assert_cmpfloat(shown, <, -0.001);
    g_assert_cmpfloat(fabs(chained), <, 0.001);
}

static void rows_in_company_share_their_starts_and_keep_their_own_time(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    Row rows[] = {{&quiet, -0.1, random}, {&quiet, 0.1, random}};
    g_auto(Course) faster = course_of(&rows[0], 1), slower = course_of(&rows[1], 2);
    g_autoptr(GPtrArray) both = g_ptr_array_new();
    g_ptr_array_add(both, &faster);
    g_ptr_array_add(both, &slower);
    double began = mock_now;
    courses_run(both);
    g_assert_cmpint(verdict_of(&faster), ==, VERDICT_IMPROVEMENT);
    g_assert_cmpint(verdict_of(&slower), ==, VERDICT_REGRESSION);
    g_assert_cmpuint(rows[0].starts + rows[1].starts, ==, SIDE_COUNT * SERVERS);
    g_assert_cmpfloat_with_epsilon(pace_elapsed(&slower.pace), (mock_now - began) / 2, 1e-6);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    read_recording(&quiet);
    read_recording(&busy);
    ADD_TEST(with_no_change_at_most_one_gate_in_a_hundred_fails);
    ADD_TEST(a_slowdown_fails_and_is_not_called_unchanged);
    ADD_TEST(a_busy_host_costs_time_and_no_wrong_verdict);
    ADD_TEST(a_plain_slowdown_of_noisy_servers_takes_few_rounds);
    ADD_TEST(ending_the_rounds_early_adds_no_drift_to_the_history);
    ADD_TEST(rows_in_company_share_their_starts_and_keep_their_own_time);
    return g_test_run();
}
