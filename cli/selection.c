#include "cli/selection.h"

#include "gate/trial.h"
#include "util/list.h"
#include "util/text.h"

void selection_configure(const Request *request, Config *config, Result *result)
{
    FOR_EACH (Benchmark, benchmark, config->benchmarks) {
        GateRules *rules = &benchmark->rules;
        if (request->threshold)
            rules->threshold = rules->gpu_threshold = *request->threshold;
        if (request->metric) {
            g_clear_pointer(&rules->gate, g_strfreev);
            strv_add(&rules->gate, request->metric);
            rules->gate_extends = false;
        }
    }
    g_free(result->gate);
    result->gate = g_strdup(config->name);
    result->config = g_strdup(config->text);
    result->fail_inconclusive = config->on_inconclusive == INCONCLUSIVE_FAILS;
    facts_merge(result->aliases, config->aliases);
}

static bool yields(const MatrixRow *row, const char *metric)
{
    return g_str_has_prefix(metric, row->name) && strchr("/:", metric[strlen(row->name)]);
}

/* A benchmark with variants and no command of its own is for `compare`, and the reverse. */
static GPtrArray *rows_of_all_shards(const Request *request, const Config *config)
{
    GPtrArray *rows = config_rows(config, request->only);
    for (guint i = rows->len; i-- > 0;) {
        const MatrixRow *row = rows->pdata[i];
        bool suits = request->kind == KIND_COMPARE ? row->benchmark->variants->len > 1
                                                   : row->benchmark->run != NULL;
        if (!suits || (request->metric && !yields(row, request->metric)))
            g_ptr_array_remove_index(rows, i);
    }
    return rows;
}

static void fail_without_rows(const Request *request, const Config *config, GError **error)
{
    g_auto(GStrv) names = NULL;
    FOR_EACH (const Benchmark, benchmark, config->benchmarks)
        strv_add(&names, benchmark->name);
    g_autofree char *known = strv_summary(names, 20);
    g_autofree char *globs = strv_summary(request->only, 20);
    const char *need = request->kind == KIND_COMPARE ? "two or more `variants`" : "`run`";
    if (request->metric)
        fail(error, "no benchmark yields %s; the config has %s", request->metric, known);
    else if (*globs)
        fail(error, "--only %s names no benchmark with %s; the config has %s", globs, need, known);
    else
        fail(error, "no benchmark has %s", need);
}

GPtrArray *selection_rows(const Request *request, const Config *config, GError **error)
{
    g_autoptr(GPtrArray) rows = rows_of_all_shards(request, config);
    if (rows->len == 0) {
        fail_without_rows(request, config, error);
        return NULL;
    }
    for (guint i = rows->len; request->shards && i-- > 0;) {
        if (i % request->shards != request->shard - 1)
            g_ptr_array_remove_index(rows, i);
    }
    return g_steal_pointer(&rows);
}

double selection_alpha(const Request *request, const Config *config)
{
    g_autoptr(GPtrArray) rows = rows_of_all_shards(request, config);
    return FALSE_ALARM_BUDGET / MAX(request->gates, 1) / MAX(rows->len, 1);
}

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
        if (metric->gated)
            return false;
        compared = compared || metric->pairs > 0;
    }
    return compared;
}

void selection_check_gates(const Config *config, Comparison *comparison)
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
