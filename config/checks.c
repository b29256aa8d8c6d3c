#include "config/checks.h"

#include "config/keys.h"
#include "config/rows.h"
#include "config/values.h"
#include "gate/verdict/amounts.h"
#include "util/list.h"

#include <math.h>

#define MOST_ROWS 1000
#define ROW_OVERHEAD 64
#define MOST_ROW_BYTES (16 << 20)

static bool captures(const char *pattern, const char *group)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, CONFIG_PATTERN_FLAGS, 0, NULL);
    return g_regex_get_string_number(regex, group) >= 0;
}

static bool captures_value(const char *pattern)
{
    return strstr(pattern, "{value}") || captures(pattern, "value");
}

bool check_phase(void *settings, GError **error)
{
    const Phase *phase = settings;
    if (!captures_value(phase->pattern))
        return fail(error, "the pattern of `%s` captures no duration; add {value}", phase->name);
    if (phase->unit && !unit_is_time(phase->unit))
        return fail(error, "`%s` is not a unit of time, such as ns, us, ms, s or min", phase->unit);
    return phase->unit || captures(phase->pattern, "unit") ||
           fail(error, "the pattern of `%s` captures no unit; add (?<unit>ms), or give `unit:`",
                phase->name);
}

bool check_metric(void *settings, GError **error)
{
    MetricSource *source = settings;
    source->only = SIDE_COUNT;
    if (!source->pattern == !source->field)
        return fail(error, "metric `%s` needs either a `pattern` or a `field`", source->name);
    if (source->pattern && !captures_value(source->pattern))
        return fail(error,
                    "the pattern of `%s` captures no number; add {value}, or write "
                    "{field: …} for a field of a record",
                    source->name);
    return key_accepts(&(Key){.type = KEY_NAME}, source->name, error);
}

static bool check_metrics(const Benchmark *benchmark, GError **error)
{
    static char *const taken[] = {"wall", "cpu", "memory", "gpu_memory", "first_run", NULL};
    bool records = g_strcmp0(benchmark->format, "records") == 0;
    if (records && !benchmark_reads(benchmark, READS_FIELD))
        return fail(error,
                    "`format: records` needs `metrics`, as in {time: {field: ms, unit: ms}}");
    if (!records && (benchmark->cases || benchmark_reads(benchmark, READS_FIELD)))
        return fail(error, "`cases` and a metric's `field` need `format: records`");
    if (benchmark->repeated && !benchmark_reports(benchmark))
        return fail(error, "`repeated` needs `format` or `metrics`");
    FOR_EACH (const MetricSource, source, benchmark->metrics) {
        if (source->field ? !strv_empty(benchmark->cases) : captures(source->pattern, "name"))
            continue;
        if (strv_has(taken, source->name) || settings_find(benchmark->phases, source->name))
            return fail(error, "the benchmark has a metric `%s` already; choose another name",
                        source->name);
    }
    return true;
}

/* NULL keeps the default choice, which a map that only switches some metrics off does too. */
static GStrv gated_by(const Facts *thresholds)
{
    GStrv names = thresholds && !thresholds->len ? g_new0(char *, 1) : NULL;
    FOR_EACH (const Fact, entry, thresholds) {
        if (!g_str_equal(entry->value, AMOUNT_OFF))
            strv_add(&names, entry->name);
    }
    return names;
}

bool check_axis(void *settings, GError **error)
{
    const Axis *axis = settings;
    if (strv_empty(axis->values) || g_strv_length(axis->values) > MOST_ROWS)
        return fail(error, "`%s` needs from 1 to %d values", axis->name, MOST_ROWS);
    for (GStrv value = axis->values; *value; value++) {
        if (strv_has(value + 1, *value))
            return fail(error, "`%s` has the value %s twice; remove one", axis->name, *value);
    }
    return value_variable_name(axis->name, error);
}

static bool check_commands(const Benchmark *benchmark, GError **error)
{
    if (!benchmark->run && benchmark->variants->len == 0)
        return fail(error, "benchmark `%s` needs `run`: the command to measure", benchmark->name);
    FOR_EACH (const Variant, variant, benchmark->variants) {
        if (!benchmark->run && !variant->run)
            return fail(error, "`%s` or its variant `%s` needs `run`", benchmark->name,
                        variant->name);
    }
    return true;
}

/* Each row spells out its name and its values. */
static double row_bytes(const Benchmark *benchmark)
{
    double mean = (double)(ROW_OVERHEAD + strlen(benchmark->name));
    FOR_EACH (const Axis, axis, benchmark->matrix) {
        g_autofree char *values = g_strjoinv("", axis->values);
        mean += (double)(ROW_OVERHEAD + strlen(axis->name)) +
                (double)strlen(values) / g_strv_length(axis->values);
    }
    return mean * benchmark_row_count(benchmark);
}

bool check_benchmark(void *settings, GError **error)
{
    Benchmark *benchmark = settings;
    GateRules *rules = &benchmark->rules;
    benchmark->only = SIDE_COUNT;
    static char *const paced[] = {"google-benchmark", "nvbench", "catch2", "cargo", "go", NULL};
    if (benchmark->gpu && benchmark->format && strv_has(paced, benchmark->format) &&
        rules->iterations == ITERATIONS_UNDECLARED) /* these harnesses fill a time budget */
        rules->iterations = ITERATIONS_ADAPTIVE;
    rules->gate = gated_by(rules->thresholds[SIDE_HEAD]);
    rules->by_default[SIDE_HEAD] = !rules->gate;
    rules->gpu_threshold = isnan(rules->threshold) ? DEFAULT_GPU_THRESHOLD : rules->threshold;
    rules->threshold = isnan(rules->threshold) ? DEFAULT_THRESHOLD : rules->threshold;

    double rows = benchmark_row_count(benchmark);
    if (rows > MOST_ROWS)
        return fail(error, "the matrix has %.0f rows, and the limit is %d", rows, MOST_ROWS);
    FOR_EACH (const Phase, phase, benchmark->phases) {
        if (g_strcmp0(phase->same_as, phase->name) == 0)
            return fail(error, "`same_as` of `%s` has to name another phase", phase->name);
    }
    if (rules->iterations == ITERATIONS_FIXED && !benchmark->gpu)
        return fail(error,
                    "`iterations: fixed` does nothing without `gpu`; add that, or remove it");
    return check_metrics(benchmark, error) && check_commands(benchmark, error);
}

static bool check_aliases(const Facts *aliases, GError **error)
{
    g_autoptr(GHashTable) renames = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (const Fact, alias, aliases) {
        for (const char *name = alias->value; name; name = g_hash_table_lookup(renames, name)) {
            if (g_str_equal(name, alias->name))
                return fail(error, "`aliases` leads from `%s` back to it; keep only the newer name",
                            name);
        }
        g_hash_table_insert(renames, alias->name, alias->value);
    }
    return true;
}

bool check_config(void *settings, GError **error)
{
    const Config *config = settings;
    bool gated = false;
    double bytes = 0;
    FOR_EACH (const Benchmark, benchmark, config->benchmarks) {
        gated = gated || !benchmark->rules.gate || *benchmark->rules.gate ||
                list_at(benchmark->rules.limits[SIDE_HEAD], 0);
        bytes += row_bytes(benchmark);
    }
    if (bytes > MOST_ROW_BYTES)
        return fail(error, "spelled out, the rows of all matrices pass the limit of 16 MiB");
    if (!gated)
        return fail(error, "nothing is gated, so no run could fail; `benchmarks` needs at least "
                           "one entry without `gate: []`");
    return check_aliases(config->aliases, error);
}
