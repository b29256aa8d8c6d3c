#include "runner/measure/batch_size.h"

#include "gate/verdict/looks.h"
#include "runner/machine/describe.h"
#include "util/list.h"
#include "util/log.h"

#include <math.h>

/* The share of the free memory that a batch may plan to take. The host needs some for its page
 * cache, and running out there may kill any process. On the GPU it only makes the batch smaller. */
#define USABLE_MEMORY 0.8
#define USABLE_GPU_MEMORY 0.9

/* A quicker program is mostly CUDA's start-up, in which copies only hold each other up. */
#define SLOW_START_SECONDS 2.0

/* A second batch pays for start-up again. So where the work in turns is cheap beside that, the
 * first goes as far as the second look, which one or two unluckily tuned processes do not spoil. */
#define LARGE_BATCH 14

/* A quicker program has too few slices to gain by them, and time for thousands of pairs. */
#define LEAST_CPU_SECONDS 0.05

bool batch_needs_whole_turns(const Benchmark *benchmark)
{
    return benchmark_reports(benchmark) || benchmark->phases->len;
}

/* Probes watch these files and servers for one execution at a time. */
static bool is_watched_from_outside(const Benchmark *benchmark)
{
    bool files = false;
    FOR_EACH_TEXT (output, benchmark->output)
        files = files || !(g_str_equal(output, "stdout") || g_str_equal(output, "stderr"));
    FOR_EACH (const Phase, phase, benchmark->phases)
        files = files || phase->log;
    return files || benchmark->service.start;
}

/* Why the processes cannot take turns, or NULL. */
static const char *obstacle(const Benchmark *benchmark, const WarmUp *warm_up)
{
    if (benchmark_results_file(benchmark) || is_watched_from_outside(benchmark))
        return "it has a service, or writes files that are read";
    if (warm_up->load.processes > 1)
        return "it uses the GPU from several processes, which cannot be held at one point";
    if (batch_needs_whole_turns(benchmark) && benchmark->at_once < 0)
        return "its own timers might count the time that it is held";
    return NULL;
}

static double that_fit(const BenchmarkRow *row, const WarmUp *warm_up, guint arms)
{
    double cpus = (double)row->arms[1].comparison->hardware.usable_cpus;
    double processes = fmin(USABLE_GPU_MEMORY / warm_up->load.memory,
                            USABLE_MEMORY * memory_available() / warm_up->memory);
    return fmin(processes / arms, warm_up->seconds < SLOW_START_SECONDS ? 1 : cpus);
}

/* Without a range, even an autotuner's trials take turns. */
static double seconds_in_turns(const Benchmark *benchmark, const GpuLoad *load)
{
    return strv_empty(benchmark->range) ? gpu_load_serial(load) : load->seconds;
}

guint batch_size(const BenchmarkRow *row, const WarmUp *warm_up)
{
    const Benchmark *benchmark = row->benchmark;
    guint arms = 0;
    for (guint arm = 0; arm < row->arm_count; arm++)
        arms += !row->arms[arm].absent;
    if (!benchmark->gpu || benchmark->at_once == 1 || arms < 2)
        return 0;

    const char *reason = obstacle(benchmark, warm_up);
    double pairs =
        benchmark->at_once > 0 ? (double)benchmark->at_once / arms : that_fit(row, warm_up, arms);
    bool cheap =
        LARGE_BATCH * arms * seconds_in_turns(benchmark, &warm_up->load) < warm_up->seconds;
    if (!reason && pairs >= 1)
        return (guint)fmin(pairs, cheap ? LARGE_BATCH : USUAL_PAIRS);
    log_line("%s: one process at a time, since %s", row->name,
             reason ? reason : "there is no room for more");
    return 0;
}

/* Rivals work in one folder, where they would be in each other's way. */
bool batch_suits_cpu(const BenchmarkRow *row, const WarmUp *warm_up)
{
    const Benchmark *benchmark = row->benchmark;
    bool own_clock =
        batch_needs_whole_turns(benchmark) || benchmark->rules.iterations == ITERATIONS_ADAPTIVE;
    return !benchmark->gpu && benchmark->at_once != 1 && !row->rivals &&
           (!own_clock || warm_up->asks) && !is_watched_from_outside(benchmark) &&
           !row->arms[SIDE_BASE].absent && !row->arms[SIDE_HEAD].absent &&
           warm_up->cpu >= LEAST_CPU_SECONDS &&
           SIDE_COUNT * warm_up->memory < USABLE_MEMORY * memory_available();
}
