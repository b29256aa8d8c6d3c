/* The sentences and small tables that follow the table of metrics. */
#include "report/view.h"

#include "gate/causes/traits.h"
#include "gate/kernels/short_name.h"
#include "gate/verdict/acceptance.h"
#include "report/figures.h"
#include "report/names.h"
#include "report/suites.h"
#include "util/list.h"
#include "util/text.h"

#include <math.h>

#define MOST_SUGGESTIONS 3
#define MOST_PROMINENT_SUITES 3
#define MOST_PROMINENT_KERNELS 5
#define MOST_TRAITS_NAMED 16
#define LONGEST_KERNEL 120

static void explanation_free(void *data)
{
    Explanation *explanation = data;
    g_free(explanation->text);
    g_strfreev(explanation->columns);
    g_ptr_array_unref(explanation->rows);
    g_free(explanation);
}

/* `topic` is a constant. `columns` is "first|second", or "" for a sentence alone. */
G_GNUC_PRINTF(4, 5)
static Explanation *explain(GPtrArray *all, const char *topic, const char *columns,
                            const char *format, ...)
{
    Explanation *explanation = g_new0(Explanation, 1);
    explanation->topic = topic;
    explanation->columns = g_strsplit(columns, "|", -1);
    explanation->rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    explanation->text = FORMATTED(format);
    g_ptr_array_add(all, explanation);
    return explanation;
}

/* Takes the cells, one for each column. */
static void add_row(Explanation *explanation, char **cells)
{
    size_t count = g_strv_length(explanation->columns);
    GStrv row = g_new0(char *, count + 1);
    memcpy(row, cells, count * sizeof *cells);
    g_ptr_array_add(explanation->rows, row);
}

static char *size_text(gint64 size)
{
    return size ? figure_quantity((double)size, UNIT_BYTES) : g_strdup("absent");
}

static void explain_artifacts(GPtrArray *all, const Comparison *comparison)
{
    const Artifacts *artifacts = &comparison->artifacts;
    bool built = comparison->sides[SIDE_HEAD].commit && comparison->benchmarks->len;
    guint count = artifacts->files->len, different = 0;
    FOR_EACH (const Artifact, file, artifacts->files)
        different += !strv_empty(file->differs);

    if (artifacts->status == ARTIFACTS_UNDECLARED && built && !different)
        explain(all, "Artifacts", "",
                "none are declared, so nothing was verified about the builds");
    else if (artifacts->status == ARTIFACTS_STALE)
        explain(all, "Artifacts", "", "stale: the build does not read the changed sources");
    else if (count && !different)
        explain(all, "Artifacts", "", "identical on both sides (%u file%s)", count, plural(count));
    if (!different)
        return;
    Explanation *table = explain(all, "Artifacts", "file|base|head|differs in", "%u of %u differ%s",
                                 different, count, different == 1 ? "s" : "");
    table->supporting = true;
    FOR_EACH (const Artifact, file, artifacts->files) {
        if (!strv_empty(file->differs))
            add_row(table,
                    (char *[]){g_strconcat(file->jit ? "JIT: " : "", file->path, NULL),
                               size_text(file->size[SIDE_BASE]), size_text(file->size[SIDE_HEAD]),
                               g_strjoinv(", ", file->differs)});
    }
}

static void explain_functions(GPtrArray *all, const GPtrArray *functions)
{
    const FunctionChange *first = list_at(functions, 0);
    if (!first)
        return;
    Explanation *table = explain(all, "Functions", "function|base|head|change",
                                 "%u added, removed or resized", functions->len);
    table->supporting = true;
    bool several = false;
    g_autoptr(GPtrArray) full_names = g_ptr_array_new();
    FOR_EACH (const FunctionChange, function, functions) {
        several |= !g_str_equal(function->artifact, first->artifact);
        g_ptr_array_add(full_names, function->name);
    }
    g_autoptr(GHashTable) names = names_shorten(full_names, LONGEST_KERNEL);
    FOR_EACH (const FunctionChange, function, functions) {
        const gint64 *size = function->size;
        const char *name = g_hash_table_lookup(names, function->name);
        add_row(
            table,
            (char *[]){g_strconcat(name, several ? " in " : NULL, function->artifact, NULL),
                       size_text(size[SIDE_BASE]), size_text(size[SIDE_HEAD]),
                       g_strdup_printf("%+.0f B", (double)(size[SIDE_HEAD] - size[SIDE_BASE]))});
    }
}

static Explanation *explain_code(GPtrArray *all, const KernelChange *kernel, const char *name)
{
    g_autoptr(GPtrArray) changed = g_ptr_array_new();
    FOR_EACH (Trait, trait, kernel->traits) {
        if (trait->value[SIDE_BASE] != trait->value[SIDE_HEAD] &&
            !g_str_equal(trait->name, WIDEST_LOAD))
            g_ptr_array_add(changed, trait);
    }
    g_autofree char *changes = traits_phrase(changed, MOST_TRAITS_NAMED);
    const char *same =
        traits_find(kernel->traits, INSTRUCTIONS)
            ? "its code differs, with as many registers and instructions of each class"
            : "its code differs, with as many registers";
    Explanation *sentence = explain(all, "SASS", "", "`%s`: %s", name, *changes ? changes : same);
    sentence->diff = kernel->diff;
    sentence->supporting = true;
    return sentence;
}

/* `known` is what the report calls its metric, or NULL. */
static void explain_counters(GPtrArray *all, const KernelChange *kernel, const char *known,
                             bool bulky)
{
    g_autofree char *name = text_shorten(known ? known : kernel->name, LONGEST_KERNEL);
    Explanation *table = explain(all, "Counters", "counter|base|head", "one launch of `%s`", name);
    table->minor = table->bulky = bulky;
    table->supporting = true;
    FOR_EACH (const Trait, trait, kernel->traits)
        add_row(table, (char *[]){g_strdup(trait->name), trait_value(trait, SIDE_BASE),
                                  trait_value(trait, SIDE_HEAD)});
}

static void explain_kernels(GPtrArray *all, const GPtrArray *kernels)
{
    g_autoptr(GPtrArray) full_names = g_ptr_array_new();
    FOR_EACH (const KernelChange, kernel, kernels)
        g_ptr_array_add(full_names, kernel->name);
    g_autoptr(GHashTable) names = kernel_short_names(full_names);

    /* A kernel that was compiled for several sizes is described once. */
    g_autoptr(GHashTable) described = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (const KernelChange, kernel, kernels) {
        Explanation *sentence = explain_code(all, kernel, g_hash_table_lookup(names, kernel->name));
        sentence->minor = sentence->bulky =
            g_hash_table_size(described) == MOST_PROMINENT_KERNELS ||
            !g_hash_table_add(described, kernel->name);
    }
    guint more = kernels->len - g_hash_table_size(described);
    if (more)
        explain(all, "SASS", "", "%u more differ, which the HTML report describes", more)
            ->supporting = true;
}

static void explain_all_counters(GPtrArray *all, const Comparison *comparison)
{
    guint count = 0;
    g_autoptr(GHashTable) by_id = metrics_index(comparison->metrics);
    g_autoptr(GHashTable) names = names_index(comparison->metrics);
    FOR_EACH (const BenchmarkRun, run, comparison->benchmarks) {
        FOR_EACH (const KernelChange, kernel, run->counters) {
            const Metric *metric = g_hash_table_lookup(by_id, kernel->name);
            explain_counters(all, kernel, g_hash_table_lookup(names, metric), count++ > 0);
        }
    }
}

static void explain_expectations(GPtrArray *all, const GPtrArray *expectations)
{
    if (expectations->len == 0)
        return;
    guint met = 0;
    FOR_EACH (const Expectation, expectation, expectations)
        met += expectation->met;
    Explanation *table =
        explain(all, "Expected", "rule|base|head|wanted|met", "%u of %u rule%s met", met,
                expectations->len, plural(expectations->len));
    FOR_EACH (const Expectation, rule, expectations)
        add_row(table, (char *[]){g_strdup(rule->name),
                                  figure_quantity((double)rule->count[SIDE_BASE], ""),
                                  figure_quantity((double)rule->count[SIDE_HEAD], ""),
                                  g_strdup(rule->wanted), g_strdup(rule->met ? "yes" : "no")});
}

static void explain_outputs(GPtrArray *all, const GPtrArray *benchmarks, OutputStatus status)
{
    g_auto(GStrv) names = NULL;
    double absolute = NAN, relative = NAN;
    FOR_EACH (const BenchmarkRun, run, benchmarks) {
        if (run->output.status != status)
            continue;
        strv_add(&names, run->name);
        absolute = fmax(absolute, run->output.absolute_error);
        relative = fmax(relative, run->output.relative_error);
    }
    g_autofree char *summary = strv_summary(names, 5);
    g_autofree char *errors =
        g_strdup_printf("; largest error %.3g absolute, %.3g relative", absolute, relative);
    if (names)
        explain(all, "Output", "", "%s (%s)%s", output_status_names[status], summary,
                absolute > 0 ? errors : "");
}

static void explain_profile(GPtrArray *all, const BenchmarkRun *run)
{
    if (run->profile->len == 0)
        return;
    Explanation *table = explain(all, "Profile", "symbol|base|head|change",
                                 "the symbols of %s whose share of CPU time moved most", run->name);
    FOR_EACH (const ProfileShift, shift, run->profile) {
        const double *share = shift->share;
        add_row(table, (char *[]){g_strdup(shift->symbol), figure_share(share[SIDE_BASE]),
                                  figure_share(share[SIDE_HEAD]),
                                  g_strdup_printf("%+.1f points",
                                                  (share[SIDE_HEAD] - share[SIDE_BASE]) * 100)});
    }
}

static bool is_calibration(const Comparison *comparison)
{
    const Revision *sides = comparison->sides;
    return sides[SIDE_BASE].commit && sides[SIDE_BASE].dirty == sides[SIDE_HEAD].dirty &&
           g_strcmp0(sides[SIDE_BASE].commit, sides[SIDE_HEAD].commit) == 0;
}

static void explain_calibration(GPtrArray *all, const Comparison *comparison)
{
    Explanation *table = NULL;
    FOR_EACH (const Metric, metric, comparison->metrics) {
        if (!isfinite(metric->visible))
            continue;
        if (!table)
            table =
                explain(all, "Calibration", "metric|noise|pairs|smallest visible change|threshold",
                        "both sides are one commit, so every change above is this machine's noise");
        add_row(table,
                (char *[]){g_strdup(metric->id),
                           figure_share(fmax(metric->spread[SIDE_BASE], metric->spread[SIDE_HEAD])),
                           figure_quantity((double)metric->pairs, ""),
                           figure_share(metric->visible), figure_share(metric->threshold)});
    }
}

static void explain_commands(GPtrArray *all, const Comparison *comparison)
{
    const BenchmarkRun *run = list_at(comparison->benchmarks, 0);
    FOR_EACH_SIDE (side) {
        const char *label = comparison->sides[side].label;
        if (label && run && run->command[side])
            explain(all, "Command", "", "%s is `%s`", label, run->command[side]);
    }
}

static void explain_inputs(GPtrArray *all, const Facts *inputs)
{
    g_auto(GStrv) names = NULL;
    FOR_EACH (const Fact, input, inputs)
        strv_add(&names, input->name);
    if (!names)
        return;
    g_autofree char *summary = strv_summary(names, 40);
    Explanation *table = explain(all, "Inputs", "input|fingerprint", "%s", summary);
    table->minor = true;
    FOR_EACH (const Fact, input, inputs)
        add_row(table, (char *[]){g_strdup(input->name), g_strdup(input->value)});
}

static void explain_acceptance(GPtrArray *all, const Comparison *comparison)
{
    g_auto(GStrv) texts = waivers_suggest(comparison, MOST_SUGGESTIONS);
    for (guint i = 0; texts && texts[i]; i++)
        explain(all, "To accept", "", "%s `" WAIVER_TRAILER ": %s REASON`",
                i ? "and" : "if this is intended, end a commit's message with", texts[i]);
}

static void explain_suites(GPtrArray *all, const Comparison *comparison)
{
    g_autoptr(GPtrArray) suites = suites_find(comparison);
    guint count = 0;
    FOR_EACH (const Suite, suite, suites) {
        g_autofree char *trend = suite_trend(suite);
        g_autofree char *interval = figure_interval(suite->low, suite->high);
        g_autofree char *left_out =
            g_strdup_printf("; %u more have no interval", suite->size - suite->cases->len);
        Explanation *sentence = explain(
            all, "Overall", "", "`%s`: %s %s, by the geometric mean of %u cases%s", suite->name,
            trend, interval, suite->cases->len, suite->size > suite->cases->len ? left_out : "");
        sentence->minor = sentence->bulky =
            count++ >= MOST_PROMINENT_SUITES && suite_worsening(suite) <= 0;
    }
}

GPtrArray *view_explanations(const Comparison *comparison)
{
    GPtrArray *all = g_ptr_array_new_with_free_func(explanation_free);
    if (is_calibration(comparison))
        explain_calibration(all, comparison);
    else if (comparison->sides[SIDE_HEAD].commit)
        explain_acceptance(all, comparison);
    explain_suites(all, comparison);
    explain_commands(all, comparison);
    explain_artifacts(all, comparison);
    explain_functions(all, comparison->artifacts.functions);
    explain_kernels(all, comparison->artifacts.kernels);
    explain_all_counters(all, comparison);
    explain_expectations(all, comparison->artifacts.expectations);
    for (OutputStatus status = OUTPUT_NONDETERMINISTIC; status > OUTPUT_UNCHECKED; status--)
        explain_outputs(all, comparison->benchmarks, status);
    FOR_EACH (const BenchmarkRun, run, comparison->benchmarks)
        explain_profile(all, run);
    explain_inputs(all, comparison->inputs);
    return all;
}
