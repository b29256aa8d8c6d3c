/* The single lines of a report: its verdict, its sides and its machine. */
#include "report/view.h"

#include "gate/verdict/parts.h"
#include "report/figures.h"
#include "report/names.h"
#include "report/suites.h"
#include "util/list.h"
#include "util/text.h"

#include <math.h>

#define MOST_EDITS_COUNTED 1000
#define LONGEST_NAMES 200
#define LONGEST_EXAMPLE 100

/* A suite that is worse by less than this stays out of the headline. */
#define LEAST_SUITE_CHANGE 0.005

typedef struct {
    guint errors, gated, beyond_limit, unverified;
    guint by_verdict[VERDICT_REMOVED + 1]; /* of the gated metrics */
    guint untouched;                       /* cases and programs that passed as such */
    const Metric *worst;
    const Metric *costlier; /* the CPU time that rose most, of those that are only shown */
} Tally;

/* For the headline, a kernel or phase that regressed is preferred to the total that it is in, and
 * of those the one that added the most time. */
static bool says_more(const Metric *metric, const Metric *than)
{
    bool part = !isnan(metric->share);
    if (!than || part != !isnan(than->share))
        return !than || part;
    return part ? parts_time_added(metric) > parts_time_added(than)
                : metric_worsening(metric) > metric_worsening(than);
}

static Tally tally_of(const Result *result)
{
    Tally tally = {0};
    FOR_EACH (const Comparison, comparison, result->comparisons) {
        FOR_EACH (const Finding, finding, comparison->findings)
            tally.errors += finding->severity == SEVERITY_ERROR;
        FOR_EACH (const Metric, metric, comparison->metrics) {
            tally.gated += metric->gated && metric->verdict != VERDICT_NEW;
            tally.unverified += metric->unverified != NULL;
            tally.by_verdict[metric->verdict] += metric->gated;
            bool failed = metric->gated && metric->verdict == VERDICT_REGRESSION;
            tally.beyond_limit += failed && !metric_moved(metric);
            if (failed && metric_moved(metric) && says_more(metric, tally.worst))
                tally.worst = metric;
            tally.untouched += metric->untouched && metric->gated &&
                               metric->verdict == VERDICT_UNCHANGED && metric_is_time(metric) &&
                               !metric_is_host_time(metric);
            bool rose =
                !metric->gated && metric_is_cpu_time(metric) && metric->low >= metric->threshold;
            if (rose && says_more(metric, tally.costlier))
                tally.costlier = metric;
        }
    }
    return tally;
}

static bool is_measure_only(const Result *result)
{
    return ((const Comparison *)result->comparisons->pdata[0])->measure_only;
}

/* Whether the run passed only because no gated metric exists on both sides. Every process has a
 * peak memory, so comparing that alone is not enough if another gated metric lacks a side. */
static bool compared_nothing(const Result *result)
{
    bool memory = false, unpaired = false;
    FOR_EACH (const Comparison, comparison, result->comparisons) {
        FOR_EACH (const Metric, metric, comparison->metrics) {
            if (!metric->gated)
                continue;
            if (isnan(metric->value[SIDE_BASE]) || isnan(metric->value[SIDE_HEAD]))
                unpaired = true;
            else if (metric_is_memory(metric))
                memory = true;
            else
                return false;
        }
    }
    return result->verdict == RUN_PASS && !is_measure_only(result) && (unpaired || !memory);
}

RunVerdict view_verdict(const Result *result)
{
    return compared_nothing(result) ? RUN_INCONCLUSIVE : result->verdict;
}

static int worst_first(const void *a, const void *b)
{
    return (int)comparison_verdict(*(Comparison *const *)b) -
           (int)comparison_verdict(*(Comparison *const *)a);
}

GPtrArray *view_comparisons(const Result *result)
{
    GPtrArray *comparisons = g_ptr_array_new();
    g_ptr_array_extend(comparisons, result->comparisons, NULL, NULL);
    g_ptr_array_sort(comparisons, worst_first);
    return comparisons;
}

/* Names the benchmarks' own files that the change edits. No rule can tell whether such an edit made
 * the work smaller, so a reviewer has to. */
static void append_edits(GString *line, const Result *result)
{
    g_auto(GStrv) paths = NULL;
    FOR_EACH (const Comparison, comparison, result->comparisons) {
        FOR_EACH_TEXT (path, comparison->edited) {
            if (!paths || g_strv_length(paths) < MOST_EDITS_COUNTED)
                strv_add_once(&paths, path);
        }
    }
    g_autofree char *names = strv_summary(paths, 3);
    g_autofree char *shown = text_shorten(names, LONGEST_NAMES);
    if (paths)
        g_string_append_printf(line, "; the change edits the benchmark itself, in %s", shown);
}

static void append_count(GString *line, guint count, const char *what)
{
    if (count)
        g_string_append_printf(line, "; %u %s", count, what);
}

static void describe_verdict(GString *line, const Result *result, const Tally *tally)
{
    guint gated = tally->gated, errors = tally->errors;
    guint worse = tally->by_verdict[VERDICT_REGRESSION];
    switch (result->verdict) {
    case RUN_IDENTICAL:
        g_string_append(line, "Identical: nothing changed that needs measuring");
        break;
    case RUN_PASS:
        if (is_measure_only(result))
            g_string_append(line, "Measured: the changes are shown, and none is judged");
        else if (compared_nothing(result))
            g_string_append(line, "Nothing compared: no benchmark has a result on both sides");
        else
            g_string_printf(line, "Pass: no regression in %u gated metric%s", gated, plural(gated));
        break;
    case RUN_INCONCLUSIVE:
        g_string_printf(line, "Inconclusive: %u of %u gated metric%s could not be decided",
                        tally->by_verdict[VERDICT_INCONCLUSIVE], gated, plural(gated));
        break;
    case RUN_REGRESSION:
        g_string_printf(line, "Regression: %u of %u gated metric%s %s", worse, gated, plural(gated),
                        !tally->beyond_limit          ? "got worse"
                        : tally->beyond_limit < worse ? "got worse or broke a limit"
                                                      : "broke a limit");
        break;
    case RUN_INVALID:
        g_string_append(line, "Invalid: this comparison cannot be trusted");
        break;
    case RUN_ERROR:
        g_string_printf(line, "Error: %u fault%s kept this run from a verdict", errors,
                        plural(errors));
        break;
    }
}

static char *name_of(const Result *result, const Metric *metric)
{
    FOR_EACH (const Comparison, comparison, result->comparisons) {
        if (!g_ptr_array_find(comparison->metrics, metric, NULL))
            continue;
        g_autoptr(GHashTable) names = names_index(comparison->metrics);
        return text_shorten(g_hash_table_lookup(names, metric), LONGEST_EXAMPLE);
    }
    g_assert_not_reached();
}

static void append_example(GString *line, const char *before, const Result *result,
                           const Metric *metric)
{
    if (!metric || !isfinite(metric->change))
        return;
    g_autofree char *name = name_of(result, metric);
    g_autofree char *change = figure_change(metric->change);
    g_string_append_printf(line, " (%s%s %s)", before, name, change);
}

/* The first suite that got worse, though none of its cases fails. */
static void append_suite(GString *line, const Result *result)
{
    FOR_EACH (const Comparison, comparison, result->comparisons) {
        g_autoptr(GPtrArray) suites = suites_find(comparison);
        FOR_EACH (const Suite, suite, suites) {
            if (!(suite_worsening(suite) >= LEAST_SUITE_CHANGE))
                continue;
            g_autofree char *trend = suite_trend(suite);
            g_string_append_printf(line, "; %u cases are %s overall", suite->cases->len, trend);
            return;
        }
    }
}

char *view_headline(const Result *result)
{
    Tally tally = tally_of(result);
    GString *line = g_string_new(NULL);
    describe_verdict(line, result, &tally);
    if (result->verdict == RUN_REGRESSION)
        append_example(line, "", result, tally.worst);
    if (result->verdict == RUN_INCONCLUSIVE)
        append_example(line, "but ", result, tally.costlier);
    if (result->verdict < RUN_REGRESSION)
        append_suite(line, result);
    if (result->verdict > RUN_REGRESSION)
        append_count(line, tally.by_verdict[VERDICT_REGRESSION], "got worse");
    if (result->verdict > RUN_INCONCLUSIVE)
        append_count(line, tally.by_verdict[VERDICT_INCONCLUSIVE], "inconclusive");
    append_count(line, tally.by_verdict[VERDICT_REMOVED], "removed");
    append_count(line, tally.by_verdict[VERDICT_ACCEPTED], "accepted");
    append_count(line, tally.by_verdict[VERDICT_IMPROVEMENT], "improved");
    if (tally.unverified)
        g_string_append_printf(line, " (%u unverified)", tally.unverified);
    append_count(line, tally.by_verdict[VERDICT_NEW], "new");
    append_count(line, tally.untouched, "untouched");
    append_edits(line, result);
    return g_string_free(line, FALSE);
}

char *view_title(const Comparison *comparison)
{
    const Revision *sides = comparison->sides;
    if (sides[SIDE_BASE].label && sides[SIDE_HEAD].label)
        return g_strdup_printf("%s against %s", sides[SIDE_HEAD].label, sides[SIDE_BASE].label);
    return hardware_class(&comparison->hardware);
}

/* A pull request's head is GitHub's test merge, which a clone has to fetch by its id. */
char *view_repeat(const Result *result)
{
    const Comparison *first = result->comparisons->pdata[0];
    const char *head = first->sides[SIDE_HEAD].commit;
    return result->repeat && result->origin.pull_request && head
               ? g_strdup_printf("git fetch origin %s\n%s", head, result->repeat)
               : g_strdup(result->repeat);
}

static void append_part(GString *line, const char *before, const char *text, const char *after)
{
    if (text && *text)
        text_add(line, before, "%s%s", text, after);
}

char *view_revision(const Revision *revision)
{
    if (!revision->commit)
        return g_strdup(revision->label ? revision->label : "");
    GString *line = g_string_new(NULL);
    g_autofree char *subject = revision->subject ? text_shorten(revision->subject, 72) : NULL;
    g_string_append_printf(line, "%.12s%s", revision->commit,
                           revision->dirty ? " with uncommitted work" : "");
    append_part(line, " (", revision->branch, ")");
    append_part(line, " ", subject, "");
    return g_string_free(line, FALSE);
}

static void append_gpu(GString *line, const Gpu *gpu)
{
    g_autofree char *throttling = strv_summary(gpu->throttling, 5);
    append_part(line, "; ", gpu->model, "");
    append_part(line, ", driver ", gpu->driver, "");
    append_part(line, ", CUDA ", gpu->cuda, "");
    if (isfinite(gpu->lowest_clock))
        g_string_append_printf(line, ", %.0f to %.0f MHz", gpu->lowest_clock, gpu->highest_clock);
    if (isfinite(gpu->highest_temperature))
        g_string_append_printf(line, ", up to %.0f °C", gpu->highest_temperature);
    append_part(line, ", held back by ", throttling, "");
}

char *view_hardware(const Hardware *hardware)
{
    GString *line = g_string_new(hardware->cpu ? hardware->cpu : "unknown CPU");
    g_autofree char *memory = figure_quantity((double)hardware->memory, UNIT_BYTES);
    g_autofree char *threads = facts_join(hardware->threads, ", ");
    if (hardware->cores)
        g_string_append_printf(line, ", %d of %d CPUs, %s", (int)hardware->usable_cpus,
                               (int)hardware->cores, memory);
    append_part(line, ", governor ", hardware->governor, "");
    if (g_strcmp0(hardware->virtualisation, "none") != 0)
        append_part(line, ", ", hardware->virtualisation, "");
    append_part(line, ", Linux ", hardware->kernel, "");
    append_part(line, ", ", hardware->compiler, "");
    if (isfinite(hardware->load))
        g_string_append_printf(line, ", load %.1f", hardware->load);
    append_part(line, ", ", threads, "");
    FOR_EACH (const Gpu, gpu, hardware->gpus)
        append_gpu(line, gpu);
    return g_string_free(line, FALSE);
}
