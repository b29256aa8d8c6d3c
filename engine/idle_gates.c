#include "engine/idle_gates.h"

#include "config/rows.h"
#include "util/list.h"

static bool measured_in_full(const Config *config, const Benchmark *benchmark,
                             const Comparison *comparison)
{
    g_autoptr(GPtrArray) rows = config_rows(config, (char *[]){benchmark->name, NULL});
    FOR_EACH (const MatrixRow, row, rows) {
        const BenchmarkRun *run = comparison_benchmark(comparison, row->name);
        if (!run || run->pairs < 2)
            return false;
    }
    return true;
}

static bool names_any(const char *glob, const Benchmark *benchmark, const Comparison *comparison)
{
    FOR_EACH (const Metric, metric, comparison->metrics) {
        if (g_strcmp0(metric->benchmark, benchmark->name) == 0 &&
            metric_id_matches(metric->id, (char *[]){(char *)glob, NULL}))
            return true;
    }
    return false;
}

/* As with `iterations: adaptive` and no finer timing, or a harness that yields only counters. */
static bool only_shown(const Benchmark *benchmark, const Comparison *comparison)
{
    bool compared = false;
    FOR_EACH (const Metric, metric, comparison->metrics) {
        if (g_strcmp0(metric->benchmark, benchmark->name) != 0)
            continue;
        if (metric->gated && metric->standing != STANDING_WATCHED)
            return false;
        compared = compared || metric->pairs > 0;
    }
    return compared;
}

void idle_gates_report(const Config *config, Comparison *comparison)
{
    bool explained = comparison_verdict(comparison) >= RUN_INVALID; /* as by a vanished phase */
    FOR_EACH (const Benchmark, benchmark, config->benchmarks) {
        if (!names_any("*", benchmark, comparison) ||
            !measured_in_full(config, benchmark, comparison))
            continue;
        if (!explained && !benchmark->rules.gate && only_shown(benchmark, comparison))
            comparison_report(comparison, SEVERITY_ERROR, benchmark->name,
                              "none of its metrics is gated, so this benchmark could never fail; "
                              "name some under `gate:`, or write `gate: []`");
        g_auto(GStrv) idle = NULL;
        bool can_fail = benchmark->rules.gate_extends;
        FOR_EACH_TEXT (glob, benchmark->rules.gate) {
            if (names_any(glob, benchmark, comparison))
                can_fail = true;
            else
                strv_add(&idle, glob);
        }
        g_autofree char *globs = strv_summary(idle, 5);
        if (idle)
            comparison_report(comparison, can_fail ? SEVERITY_WARNING : SEVERITY_ERROR,
                              benchmark->name, "`gate` names no metric with %s%s", globs,
                              can_fail ? "" : ", so this benchmark could never fail");
    }
}
