#include "engine/idle_gates.h"

#include "config/rows.h"
#include "gate/verdict/amounts.h"
#include "util/list.h"

#include <math.h>

#define MOST_NAMED 5

static bool measured_in_full(const Benchmark *benchmark, const GPtrArray *rows,
                             const Comparison *comparison)
{
    guint whole = 0;
    FOR_EACH (const MatrixRow, row, rows) {
        const BenchmarkRun *run =
            row->benchmark == benchmark ? comparison_benchmark(comparison, row->name) : NULL;
        whole += run && run->pairs && !row->cases;
    }
    return whole == benchmark_row_count(benchmark);
}

/* What is timed once, as `first_run` is, has no verdict that a config could have a say in. */
static bool is_judged_in(const Metric *metric, const Benchmark *benchmark)
{
    return g_strcmp0(metric->benchmark, benchmark->name) == 0 &&
           !(metric->source == SOURCE_PROCESS && g_str_equal(metric_measure(metric), "first_run"));
}

/* With a direction, only a metric that has it counts. */
static bool names_any(const char *glob, Better better, const Benchmark *benchmark,
                      const Comparison *comparison)
{
    FOR_EACH (const Metric, metric, comparison->metrics) {
        if (is_judged_in(metric, benchmark) && (!better || metric->better == better) &&
            metric_id_matches_one(metric->id, glob))
            return true;
    }
    return false;
}

static GStrv idle_among(char *const *globs, Better better, const Benchmark *benchmark,
                        const Comparison *comparison)
{
    GStrv idle = NULL;
    FOR_EACH_TEXT (glob, globs) {
        if (!names_any(glob, better, benchmark, comparison))
            strv_add(&idle, glob);
    }
    return idle;
}

static void check_directions(char *const *globs, Better better, const Benchmark *benchmark,
                             Comparison *comparison)
{
    g_auto(GStrv) idle = idle_among(globs, better, benchmark, comparison);
    g_autofree char *names = strv_summary(idle, MOST_NAMED);
    if (idle)
        comparison_report(comparison, SEVERITY_WARNING, benchmark->name,
                          "`%s_is_better` sets the direction of no metric with %s",
                          better_names[better], names);
}

static void check_gate(const Benchmark *benchmark, Comparison *comparison)
{
    const GateRules *rules = &benchmark->rules;
    g_auto(GStrv) idle = idle_among(rules->gate, BETTER_UNKNOWN, benchmark, comparison);
    if (!idle)
        return;
    bool can_fail = rules_keep_defaults(rules) || g_strv_length(idle) < g_strv_length(rules->gate);
    g_autofree char *names = strv_summary(idle, MOST_NAMED);
    comparison_report(comparison, can_fail ? SEVERITY_WARNING : SEVERITY_ERROR, benchmark->name,
                      "`gate` names no metric with %s%s", names,
                      can_fail ? "" : ", so this benchmark could never fail");
}

/* A mistyped threshold would silently leave the default in force, and a mistyped limit would limit
 * nothing. Only head's config is checked: an error in base's would fail the change that mends it.
 */
static void check_amounts(const Facts *map, AmountKind kind, const Config *config,
                          const Benchmark *benchmark, Comparison *comparison)
{
    FOR_EACH (const Fact, entry, benchmark->only == SIDE_BASE ? NULL : map) {
        const Metric *named = NULL;
        bool applies = false, counts = false;
        FOR_EACH (const Metric, metric, comparison->metrics) {
            Amount amount;
            if (counts || !is_judged_in(metric, benchmark))
                continue;
            applies |= amount_applies(entry, kind, config->aliases, metric, &amount);
            counts = amounts_find(map, kind, config->aliases, metric, &amount) == entry;
            if (!named && metric_id_matches_one(metric->id, entry->name))
                named = metric;
        }
        if (!applies && named)
            comparison_report(comparison, SEVERITY_ERROR, benchmark->name,
                              "`%s: %s` does not fit %s, whose unit is `%s`", entry->name,
                              entry->value, named->id, named->unit);
        else if (!applies && kind == AMOUNT_LIMIT)
            comparison_report(comparison, SEVERITY_ERROR, benchmark->name,
                              "`limits` names no metric with %s", entry->name);
        else if (!counts && (applies || g_str_equal(entry->value, AMOUNT_OFF)))
            comparison_report(comparison, SEVERITY_WARNING, benchmark->name,
                              "the entry %s of `%s` has no effect, since %s", entry->name,
                              kind == AMOUNT_LIMIT ? "limits" : "gate",
                              applies ? "others outrank it" : "it names no metric");
    }
}

/* Whether it has metrics and gates none: as with `iterations: adaptive` and no finer timing, or a
 * harness that yields only counters. */
static bool only_shown(const Benchmark *benchmark, const Comparison *comparison)
{
    bool compared = false;
    FOR_EACH (const Metric, metric, comparison->metrics) {
        if (g_strcmp0(metric->benchmark, benchmark->name) != 0)
            continue;
        if ((metric->gated && metric->role == ROLE_TOTAL) || !isnan(metric->limit))
            return false;
        compared = compared || metric->pairs > 0;
    }
    return compared;
}

void idle_gates_report(const Config *config, const GPtrArray *rows, Comparison *comparison)
{
    /* In a run that broke, as when a phase vanished, the fault may be why nothing is gated. */
    bool broken = comparison_verdict(comparison) >= RUN_INVALID;
    FOR_EACH (const Benchmark, benchmark, config->benchmarks) {
        if (!names_any("*", BETTER_UNKNOWN, benchmark, comparison) ||
            !measured_in_full(benchmark, rows, comparison))
            continue;
        if (!broken && !benchmark->rules.gate && only_shown(benchmark, comparison))
            comparison_report(comparison, SEVERITY_ERROR, benchmark->name,
                              "none of its metrics is gated, so this benchmark could never fail; "
                              "name some under `gate:`, or write `gate: []`");
        const GateRules *rules = &benchmark->rules;
        check_gate(benchmark, comparison);
        check_amounts(rules->thresholds[SIDE_HEAD], AMOUNT_THRESHOLD, config, benchmark,
                      comparison);
        check_amounts(rules->limits[SIDE_HEAD], AMOUNT_LIMIT, config, benchmark, comparison);
        check_directions(rules->newly_higher ? rules->newly_higher : rules->higher, BETTER_HIGHER,
                         benchmark, comparison);
        check_directions(rules->newly_lower ? rules->newly_lower : rules->lower, BETTER_LOWER,
                         benchmark, comparison);
    }
}
