#include "gate/model/result.h"

#include "util/list.h"
#include "util/text.h"

const char *const severity_names[] = {"note", "warning", "invalid", "error", NULL};
const char *const run_kind_names[] = {"run", "compare", "calibrate", "bisect", NULL};
const char *const run_verdict_names[] = {
    "identical", "pass", "inconclusive", "regression", "invalid", "error", NULL};

static const Field finding_fields[] = {
    FIELD(Finding, severity, FIELD_CHOICE, .required = true, .choices = severity_names),
    FIELD(Finding, benchmark, FIELD_TEXT),
    FIELD(Finding, message, FIELD_TEXT, .required = true),
    FIELD(Finding, detail, FIELD_TEXT),
    FIELD(Finding, about_output, FIELD_FLAG),
    {0},
};
const RecordType finding_type = {sizeof(Finding), finding_fields};

static const Field revision_fields[] = {
    FIELD(Revision, commit, FIELD_TEXT),  FIELD(Revision, parents, FIELD_TEXTS),
    FIELD(Revision, time, FIELD_TIME),    FIELD(Revision, branch, FIELD_TEXT),
    FIELD(Revision, subject, FIELD_TEXT), FIELD(Revision, label, FIELD_TEXT),
    FIELD(Revision, dirty, FIELD_FLAG),   FIELD(Revision, build, FIELD_TEXT),
    FIELD(Revision, env, FIELD_FACTS),    {0},
};
const RecordType revision_type = {sizeof(Revision), revision_fields};

static const Field benchmark_run_fields[] = {
    FIELD(BenchmarkRun, name, FIELD_TEXT, .required = true),
    SIDE_FIELDS(BenchmarkRun, command, "_command", FIELD_TEXT),
    FIELD(BenchmarkRun, env, FIELD_FACTS),
    FIELD(BenchmarkRun, driver, FIELD_TEXT),
    FIELD(BenchmarkRun, copies, FIELD_INTEGER),
    FIELD(BenchmarkRun, series, FIELD_TEXT),
    FIELD(BenchmarkRun, warmups, FIELD_INTEGER),
    FIELD(BenchmarkRun, pairs, FIELD_INTEGER),
    FIELD(BenchmarkRun, retaken, FIELD_INTEGER),
    FIELD(BenchmarkRun, seconds, FIELD_NUMBER),
    FIELD(BenchmarkRun, output, FIELD_RECORD, .record = &output_check_type),
    FIELD(BenchmarkRun, profile, FIELD_RECORDS, .record = &profile_shift_type),
    FIELD(BenchmarkRun, stacks, FIELD_RECORDS, .record = &call_stack_type),
    FIELD(BenchmarkRun, counters, FIELD_RECORDS, .record = &kernel_change_type),
    FIELD(BenchmarkRun, places, FIELD_RECORDS, .record = &place_type),
    {0},
};
const RecordType benchmark_run_type = {sizeof(BenchmarkRun), benchmark_run_fields};

static const Field comparison_fields[] = {
    SIDE_FIELDS(Comparison, sides, "", FIELD_RECORD, .record = &revision_type),
    FIELD(Comparison, rule, FIELD_TEXT),
    FIELD(Comparison, skipped, FIELD_FLAG),
    FIELD(Comparison, measure_only, FIELD_FLAG),
    FIELD(Comparison, edited, FIELD_TEXTS),
    FIELD(Comparison, findings, FIELD_RECORDS, .record = &finding_type),
    FIELD(Comparison, hardware, FIELD_RECORD, .record = &hardware_type),
    FIELD(Comparison, artifacts, FIELD_RECORD, .record = &artifacts_type),
    FIELD(Comparison, inputs, FIELD_FACTS),
    FIELD(Comparison, benchmarks, FIELD_RECORDS, .record = &benchmark_run_type),
    FIELD(Comparison, metrics, FIELD_RECORDS, .required = true, .record = &metric_type),
    {0},
};
const RecordType comparison_type = {sizeof(Comparison), comparison_fields};

static const Field origin_fields[] = {
    FIELD(Origin, project, FIELD_TEXT),
    FIELD(Origin, project_url, FIELD_TEXT),
    FIELD(Origin, event, FIELD_TEXT),
    FIELD(Origin, branch, FIELD_TEXT),
    FIELD(Origin, default_branch, FIELD_TEXT),
    FIELD(Origin, pull_request, FIELD_INTEGER),
    FIELD(Origin, pull_request_head, FIELD_TEXT),
    FIELD(Origin, workflow_run, FIELD_INTEGER),
    FIELD(Origin, attempt, FIELD_INTEGER),
    FIELD(Origin, run_url, FIELD_TEXT),
    {0},
};
const RecordType origin_type = {sizeof(Origin), origin_fields};

static const Field result_fields[] = {
    FIELD(Result, verdict, FIELD_CHOICE, .required = true, .choices = run_verdict_names),
    FIELD(Result, id, FIELD_TEXT, .required = true),
    FIELD(Result, kind, FIELD_CHOICE, .choices = run_kind_names),
    FIELD(Result, gate, FIELD_TEXT),
    FIELD(Result, version, FIELD_TEXT),
    FIELD(Result, time, FIELD_TIME),
    FIELD(Result, seconds, FIELD_NUMBER),
    FIELD(Result, seed, FIELD_INTEGER),
    FIELD(Result, shard, FIELD_INTEGER),
    FIELD(Result, shards, FIELD_INTEGER),
    FIELD(Result, fail_inconclusive, FIELD_FLAG),
    FIELD(Result, origin, FIELD_RECORD, .record = &origin_type),
    FIELD(Result, note, FIELD_TEXT),
    FIELD(Result, config, FIELD_TEXT),
    FIELD(Result, aliases, FIELD_FACTS),
    FIELD(Result, repeat, FIELD_TEXT),
    FIELD(Result, comparisons, FIELD_RECORDS, .record = &comparison_type),
    {0},
};
const RecordType result_type = {sizeof(Result), result_fields};

Finding *comparison_report(Comparison *comparison, Severity severity, const char *benchmark,
                           const char *format, ...)
{
    g_autofree char *text = FORMATTED(format);
    g_autofree char *masked = text_mask(text);
    g_autofree char *message = g_strndup(masked, strcspn(masked, "\n"));
    const char *rest = masked + strlen(message);

    FOR_EACH (Finding, earlier, comparison->findings) {
        if (earlier->severity == severity && g_strcmp0(earlier->benchmark, benchmark) == 0 &&
            g_str_equal(earlier->message, message))
            return earlier;
    }
    Finding *finding = record_append(comparison->findings, &finding_type);
    finding->severity = severity;
    finding->benchmark = g_strdup(benchmark);
    finding->message = g_steal_pointer(&message);
    finding->detail = *rest && rest[1] ? g_strdup(rest + 1) : NULL;
    return finding;
}

Finding *comparison_report_error(Comparison *comparison, const char *benchmark, const GError *error)
{
    Severity severity = error_is(error, ERROR_INVALID) ? SEVERITY_INVALID : SEVERITY_ERROR;
    return comparison_report(comparison, severity, benchmark, "%s", error->message);
}

Metric *comparison_add_timing(Comparison *comparison, const char *benchmark, const char *id,
                              Source source, const double seconds[SIDE_COUNT])
{
    Metric *metric = record_append(comparison->metrics, &metric_type);
    metric->id = g_strdup(id);
    metric->benchmark = g_strdup(benchmark);
    metric->unit = g_strdup(UNIT_SECONDS);
    metric->better = BETTER_LOWER;
    metric->source = source;
    metric->pairs = 1;
    metric->change = seconds[SIDE_HEAD] / seconds[SIDE_BASE] - 1;
    memcpy(metric->value, seconds, sizeof metric->value);
    metric_add_pair(metric, seconds[SIDE_BASE], seconds[SIDE_HEAD], SIDE_BASE);
    return metric;
}

bool metric_is_one_timing(const Metric *metric)
{
    return !metric->gated && metric->pairs == 1 && metric_is_time(metric);
}

BenchmarkRun *comparison_benchmark(const Comparison *comparison, const char *name)
{
    FOR_EACH (BenchmarkRun, run, comparison->benchmarks) {
        if (g_str_equal(run->name, name))
            return run;
    }
    return NULL;
}

void run_add_place(BenchmarkRun *run, const char *file, guint line, const char *text)
{
    FOR_EACH (const Place, place, run->places) {
        if (place->line == line && g_strcmp0(place->file, file) == 0)
            return;
    }
    if (file)
        *(Place *)record_append(run->places, &place_type) =
            (Place){g_strdup(file), line, g_strdup(text)};
}

bool run_has_metric(const BenchmarkRun *run, const Metric *metric)
{
    return g_str_has_prefix(metric->id, run->name) && strchr("/:", metric->id[strlen(run->name)]);
}

static RunVerdict effect_of_metric(const Metric *metric)
{
    if (metric_fails(metric))
        return metric->verdict == VERDICT_REMOVED ? RUN_INVALID : RUN_REGRESSION;
    return metric->gated && metric->verdict == VERDICT_INCONCLUSIVE ? RUN_INCONCLUSIVE : RUN_PASS;
}

RunVerdict comparison_verdict(const Comparison *comparison)
{
    RunVerdict verdict = comparison->skipped ? RUN_IDENTICAL : RUN_PASS;
    FOR_EACH (const Metric, metric, comparison->metrics)
        verdict = MAX(verdict, effect_of_metric(metric));
    FOR_EACH (const Finding, finding, comparison->findings) {
        if (finding->severity == SEVERITY_ERROR)
            return RUN_ERROR;
        if (finding->severity == SEVERITY_INVALID)
            verdict = RUN_INVALID;
    }
    return verdict;
}

void result_conclude(Result *result)
{
    result->verdict = RUN_IDENTICAL;
    FOR_EACH (const Comparison, comparison, result->comparisons)
        result->verdict = MAX(result->verdict, comparison_verdict(comparison));
}

int result_exit_code(const Result *result)
{
    static const int codes[] = {[RUN_REGRESSION] = 1, [RUN_INVALID] = 3, [RUN_ERROR] = 2};
    if (result->verdict == RUN_INCONCLUSIVE && result->fail_inconclusive)
        return 4;
    return codes[result->verdict];
}
