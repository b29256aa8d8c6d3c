#include "runner/measure/plan.h"

#include "gate/verdict/looks.h"
#include "gate/verdict/runs.h"
#include "runner/drivers/drivers.h"
#include "runner/machine/describe.h"
#include "runner/probes/cases.h"
#include "runner/probes/format.h"
#include "runner/service/server.h"
#include "util/list.h"
#include "util/log.h"

#include <math.h>

/* The share of the free memory that a block may plan to take. The host needs some for its page
 * cache, and running out there may kill any process. */
#define USABLE_MEMORY 0.8

/* A quicker program is mostly CUDA's start-up, in which copies only hold each other up. */
#define SLOW_START_SECONDS 2.0

/* If start-up dominates, this many pairs are started, to avoid a second block. */
#define LARGE_BLOCK 14

/* A quicker program has too few slices to gain by them, and time for thousands of pairs. */
#define LEAST_SLICED_SECONDS 0.05

/* On a steady machine, a side's runs take as long as each other, to within this. */
#define STEADY_THRESHOLDS 2

/* The share of a run in which even a program that only computes is seen doing something else. */
#define STRAY_SHARE 0.02

/* Cold files do not explain a first run that waits for this share of its time. */
#define MOSTLY 0.5

/* A process that takes this much longer than its warm-up may be waiting for one that is held. */
#define STUCK_FACTOR 10
#define STUCK_SECONDS 20

/* A lone server answers each row for this share of the time that it took to start. */
#define ANSWERING_SHARE 0.25
#define MOST_LONE_RUNS 20

Plan plan_plain(const BenchmarkRow *row, const WarmUp *warm_up)
{
    const Service *service = &row->benchmark->service;
    double runs = ANSWERING_SHARE * warm_up->start_seconds / warm_up->seconds;
    if (service->reuse)
        return (Plan){&driver_lone_server, 1, .costly = true,
                      .runs = (guint)fmin(runs, MOST_LONE_RUNS)};
    const Conduct *conduct = &warm_up->conduct;
    bool never_waits = conduct->seen && !conduct->shares && conduct->waiting <= STRAY_SHARE;
    return (Plan){service->start ? &driver_fresh_server : &driver_alone,
                  1,
                  .narrows =
                      warm_up->has_cases && !benchmark_times_itself(row->benchmark) && !row->rivals,
                  .costly = warm_up->has_cases,
                  .never_waits = never_waits,
                  .share = 1,
                  .patience = row->benchmark->timeout};
}

static guint arms_present(const BenchmarkRow *row)
{
    guint arms = 0;
    for (guint arm = 0; arm < row->arm_count; arm++)
        arms += !row->arms[arm].absent;
    return arms;
}

/* Probes watch these files and servers for one execution at a time. */
static bool is_watched_from_outside(const Benchmark *benchmark)
{
    bool files = false;
    FOR_EACH_TEXT (output, benchmark->output)
        files = files || !(g_str_equal(output, "stdout") || g_str_equal(output, "stderr"));
    FOR_EACH (const Phase, phase, benchmark->phases)
        files = files || phase->log;
    return files || benchmark->service.start || benchmark->before;
}

/* Why copies could touch each other, or NULL. Whoever sets `at_once` vouches that they do not. */
static char *interference(const BenchmarkRow *row, const WarmUp *warm_up)
{
    if (is_watched_from_outside(row->benchmark))
        return g_strdup("it has a service or a `before`, or writes files that are read");
    if (row->benchmark->at_once > 0)
        return NULL;
    const char *file = warm_up_shared_file(warm_up);
    if (file)
        return g_strconcat("both sides write ", file, NULL);
    if (warm_up->conduct.unseen && !row->benchmark->gpu)
        return g_strdup("it is not known which files it writes");
    return warm_up->conduct.shares ? g_strdup("it has a socket, a device or an outside file open")
                                   : NULL;
}

static double pairs_that_fit(const BenchmarkRow *row, const WarmUp *warm_up)
{
    double processes = fmin(USABLE_GPU_MEMORY / warm_up->load.memory,
                            USABLE_MEMORY * memory_available() / warm_up->memory /
                                MAX(warm_up->load.processes, 1));
    return processes / arms_present(row);
}

static double usable_cpus(const BenchmarkRow *row)
{
    return (double)row->arms[1].comparison->hardware.usable_cpus;
}

static char *obstacle_on_gpu(const BenchmarkRow *row, const WarmUp *warm_up)
{
    const Benchmark *benchmark = row->benchmark;
    if (benchmark_results_file(benchmark) && !results_can_be_private(row))
        return g_strdup("its command does not name its `results` file, so copies would share that");
    if (warm_up->load.processes > 1 && warm_up->has_cases)
        return g_strdup("it has cases, and uses the GPU from several processes");
    if (benchmark_times_itself(benchmark) && benchmark->at_once < 0 &&
        !(warm_up->has_cases && benchmark_passes_times_on(benchmark)))
        return g_strdup("its own timers might count the time that it is held");
    if (benchmark->at_once < 0 && pairs_that_fit(row, warm_up) < 1)
        return g_strdup("there is no room for more");
    return interference(row, warm_up);
}

/* Cases are steady enough to be decided at the first look that can fail one beside another's gain.
 */
static guint copies_on_gpu(const BenchmarkRow *row, const WarmUp *warm_up, Account account)
{
    const Benchmark *benchmark = row->benchmark;
    double arms = arms_present(row), cpus = ceil(usable_cpus(row) / warm_up->load.processes);
    if (2 * cpus > USUAL_PAIRS) /* one crowded block is quicker than two */
        cpus = fmax(cpus, USUAL_PAIRS);
    double pairs = benchmark->at_once > 0 ? benchmark->at_once / arms
                                          : fmin(pairs_that_fit(row, warm_up),
                                                 warm_up->seconds < SLOW_START_SECONDS ? 1 : cpus);
    guint decisive = unanimity_fewest_pairs(account_offer(&account) / 2);
    if (warm_up->has_cases)
        return (guint)fmin(pairs, CLAMP(decisive, USUAL_PAIRS, LARGE_BLOCK));

    /* Without a range, even an autotuner's trials take turns. */
    double in_turns =
        strv_empty(benchmark->range) ? gpu_load_serial(&warm_up->load) : warm_up->load.seconds;
    bool cheap = LARGE_BLOCK * arms * in_turns < warm_up->seconds;
    return (guint)fmin(pairs, cheap ? LARGE_BLOCK : USUAL_PAIRS);
}

static bool names_start(const BenchmarkRow *row)
{
    const GateRules *rules = &row->benchmark->rules;
    g_autofree char *id = g_strconcat(row->name, ":" MEASURE_START, NULL);
    FOR_EACH (const Fact, limit, rules->limits[SIDE_HEAD]) {
        if (metric_id_matches_one(id, limit->name))
            return true;
    }
    return metric_id_matches(id, rules->gate);
}

static char *obstacle_to_servers(const BenchmarkRow *row, const WarmUp *warm_up)
{
    const Execution *last = warm_up->last[row->arms[0].absent];
    if (names_start(row) || warm_up->times_start)
        return g_strdup("the start of its server is measured");
    /* A daemon cannot be stopped, and may find the other side at the fixed path. */
    if (g_regex_match_simple(CONTAINER_COMMAND, row->benchmark->service.start, G_REGEX_RAW, 0))
        return g_strdup("it runs in a container");
    if (row->benchmark->at_once > 0)
        return NULL;
    if (!server_has_own_port(last))
        return g_strdup("its `ready` does not use `$port`");
    if (pairs_that_fit(row, warm_up) < 1)
        return g_strdup("there is no room for a second server");
    const char *file = warm_up_shared_file(warm_up);
    return file ? g_strdup_printf("both sides write %s; set `at_once` if that is harmless", file)
                : NULL;
}

/* The rows of one server take no more room together than alone. */
static Plan plan_for_servers(const BenchmarkRow *row, const WarmUp *warm_up)
{
    g_autofree char *obstacle = obstacle_to_servers(row, warm_up);
    if (obstacle) {
        log_line("%s: one server at a time, since %s", row->name, obstacle);
        return plan_plain(row, warm_up);
    }
    int at_once = row->benchmark->at_once;
    guint arms = arms_present(row);
    Plan plan = {&driver_servers,
                 at_once > 0 ? at_once / arms
                             : (guint)fmin(pairs_that_fit(row, warm_up), LARGE_BLOCK),
                 .costly = true, .serial = warm_up->seconds, .repeats = true};
    for (guint arm = 0; arm < row->arm_count; arm++)
        plan.resident += warm_up->last[arm] ? warm_up->last[arm]->load.resident / arms : 0;
    return plan;
}

/* A wait runs on while its process is stopped, and so does any clock of the program's own. An
 * absolute limit is about a process that has the machine to itself. */
static bool may_be_sliced(const BenchmarkRow *row, const WarmUp *warm_up)
{
    const Benchmark *benchmark = row->benchmark;
    return !benchmark_times_itself(benchmark) && !benchmark->rules.limits[SIDE_HEAD] &&
           benchmark->rules.iterations != ITERATIONS_ADAPTIVE &&
           warm_up->cpu >= LEAST_SLICED_SECONDS && warm_up->conduct.seen &&
           warm_up->conduct.accompanied <= STRAY_SHARE &&
           warm_up->wander > STEADY_THRESHOLDS * benchmark->rules.threshold;
}

Plan plan_choose(const BenchmarkRow *row, const WarmUp *warm_up, Account account)
{
    const Benchmark *benchmark = row->benchmark;
    Plan plan = plan_plain(row, warm_up);
    plan.filters = cases_can_narrow(row) && !benchmark->service.reuse;
    plan.narrows = plan.narrows || plan.filters;
    guint arms = arms_present(row);
    if (arms < 2 || (benchmark->at_once > 0 && (guint)benchmark->at_once < arms))
        return plan;
    if (benchmark->service.reuse)
        return plan_for_servers(row, warm_up);

    /* Rivals work in one folder, and nothing shows whether they read what the other writes. */
    const Driver *driver = warm_up->has_cases            ? &driver_cases
                           : benchmark->gpu              ? &driver_traced
                           : row->rivals                 ? NULL
                           : warm_up->asks               ? &driver_harness
                           : may_be_sliced(row, warm_up) ? &driver_sliced
                                                         : NULL;
    if (!driver || (!benchmark->gpu && pairs_that_fit(row, warm_up) < 1))
        return plan;
    g_autofree char *obstacle = (benchmark->gpu ? obstacle_on_gpu : interference)(row, warm_up);
    if (obstacle) {
        log_line("%s: one process at a time, since %s", row->name, obstacle);
        return plan;
    }
    plan.driver = driver;
    plan.copies = benchmark->gpu ? copies_on_gpu(row, warm_up, account) : 1;
    plan.serial = gpu_load_serial(&warm_up->load);
    if (benchmark->gpu && benchmark->at_once < 0 && !plan.filters)
        plan.share = 1 / fmin(pairs_that_fit(row, warm_up), usable_cpus(row));
    if (driver->turn)
        plan.patience = fmin(plan.patience, round(STUCK_FACTOR * warm_up->seconds + STUCK_SECONDS));
    return plan;
}

/* A first run reads its files from the disk, and one run cannot show how steady the machine is. */
bool plan_wants_survey(const BenchmarkRow *row, const WarmUp *warm_up)
{
    const Benchmark *benchmark = row->benchmark;
    return !benchmark->gpu && !benchmark_times_itself(benchmark) && !benchmark->service.start &&
           arms_present(row) > 1 && warm_up->conduct.waiting < MOSTLY &&
           (!warm_up->conduct.shares || benchmark->at_once > 0) &&
           USUAL_PAIRS * SIDE_COUNT * warm_up->seconds < benchmark->budget;
}
