#include "gate/causes/gains.h"

#include "gate/causes/suspects.h"
#include "gate/causes/traits.h"
#include "gate/kernels/log.h"
#include "util/list.h"

/* Where nothing counts the work, a gain of this factor is taken as a sign that it vanished. */
#define IMPLAUSIBLE_GAIN 10

static char *if_vanished(const Trait *trait)
{
    return trait && trait->value[SIDE_HEAD] < trait->value[SIDE_BASE] / 2 ? trait_phrase(trait)
                                                                          : NULL;
}

static char *vanished_launches(const Comparison *comparison, const BenchmarkRun *run)
{
    Trait launches = {LAUNCHES, UNIT_PLAIN};
    FOR_EACH (const Metric, row, comparison->metrics) {
        if (!run_has_metric(run, row) || !g_str_equal(metric_measure(row), MEASURE_KERNEL))
            continue;
        FOR_EACH_SIDE (side)
            launches.value[side] += row_launches(row, side);
    }
    return if_vanished(&launches);
}

/* In the metric's own kernel or, for a total, in any of the benchmark's. */
static char *vanished_counters(const Metric *metric, const GPtrArray *suspects)
{
    char *what = NULL;
    FOR_EACH (const Suspect, suspect, suspects) {
        bool own = metric->source == SOURCE_KERNEL ? suspect->rows[SIDE_HEAD] == metric
                                                   : run_has_metric(suspect->run, metric);
        if (!own || suspect->slow != SIDE_BASE)
            continue;
        FOR_EACH_TEXT (name, ((const char *[]){LAUNCHES, EXECUTED, DRAM_TRAFFIC, NULL}))
            what = what ? what : if_vanished(traits_find(suspect->counters, name));
    }
    return what;
}

static char *vanished_time(const Metric *metric)
{
    double base = metric->value[SIDE_BASE], head = metric->value[SIDE_HEAD];
    double gain = metric_is_time(metric)                 ? base / head
                  : g_str_has_suffix(metric->unit, "/s") ? head / base
                                                         : 0;
    return gain > IMPLAUSIBLE_GAIN ? g_strdup_printf("over %d times as fast", IMPLAUSIBLE_GAIN)
                                   : NULL;
}

static void mark_run(Comparison *comparison, const BenchmarkRun *run, const GPtrArray *suspects)
{
    g_autofree char *launches = vanished_launches(comparison, run);
    FOR_EACH (Metric, metric, comparison->metrics) {
        if (!metric->gated || metric->verdict != VERDICT_IMPROVEMENT ||
            !run_has_metric(run, metric))
            continue;
        char *what = metric->source == SOURCE_KERNEL ? NULL : g_strdup(launches);
        what = what ? what : vanished_counters(metric, suspects);
        metric->unverified = what ? what : vanished_time(metric);
    }
}

void gains_mark_unverified(Comparison *comparison, const GPtrArray *suspects)
{
    FOR_EACH (const BenchmarkRun, run, comparison->benchmarks) {
        if (run->output.status == OUTPUT_UNCHECKED)
            mark_run(comparison, run, suspects);
    }
}
