#include "gate/causes/suspects.h"

#include "gate/causes/traits.h"
#include "gate/kernels/case_notes.h"
#include "gate/kernels/match.h"
#include "util/list.h"
#include "util/text.h"

#include <math.h>

#define LEAST_SHARE 0.01
#define LONGEST_NAME 60

/* A gain by this factor is checked for skipped work. It is under 2, since a kernel whose work is
 * halved may not be quite twice as fast. */
#define SUSPICIOUS_GAIN 1.5

static bool is_worse(const Metric *metric)
{
    return (metric_moved(metric) || metric->verdict == VERDICT_ACCEPTED) &&
           metric_worsening(metric) > 0;
}

static bool has_moved(const Metric *metric)
{
    return is_worse(metric) || metric_moved(metric);
}

bool run_regressed(const Comparison *comparison, const BenchmarkRun *run)
{
    FOR_EACH (const Metric, metric, comparison->metrics) {
        if (metric->gated && (is_worse(metric) || metric->verdict == VERDICT_REGRESSION) &&
            run_has_metric(run, metric))
            return true;
    }
    return false;
}

bool row_has_fact(const Metric *row, Side side, const char *name, const char *value)
{
    const char *fact = facts_get(row->facts[side], name);
    g_auto(GStrv) values = g_strsplit(fact ? fact : "", "/", -1);
    return strv_has(values, value);
}

double row_launches(const Metric *row, Side side)
{
    const char *launches = row ? facts_get(row->facts[side], "launches") : NULL;
    return launches ? g_ascii_strtod(launches, NULL) : 0;
}

static bool is_per_launch(const Metric *row)
{
    return g_str_equal(metric_measure(row), MEASURE_KERNEL);
}

static double time_in(const Metric *row, Side side)
{
    return row ? fmax(row->value[side], 0) * (is_per_launch(row) ? row_launches(row, side) : 1) : 0;
}

static void suspect_free(void *data)
{
    g_ptr_array_unref(((Suspect *)data)->counters);
    g_free(data);
}

/* Returns a suspect that is not yet on any list. */
static Suspect weigh(BenchmarkRun *run, Metric *base, Metric *head, Side slow)
{
    Suspect suspect = {run, {base, head}, slow};
    const Metric *slower = suspect.rows[slow], *faster = suspect.rows[!slow];
    suspect.slowdown = faster ? slower->value[slow] / faster->value[!slow] : INFINITY;
    suspect.cost = time_in(slower, slow) * (1 - 1 / suspect.slowdown);
    return suspect;
}

static void keep(GPtrArray *suspects, Suspect suspect)
{
    suspect.counters = record_list_new();
    if (!suspect.rows[!suspect.slow] || !is_per_launch(suspect.rows[suspect.slow])) {
        Trait *launches = traits_get(suspect.counters, LAUNCHES, UNIT_PLAIN, 0);
        FOR_EACH_SIDE (side)
            launches->value[side] = row_launches(suspect.rows[side], side);
    }
    g_ptr_array_add(suspects, g_memdup2(&suspect, sizeof suspect));
}

static Metric *total_of(const Comparison *comparison, const BenchmarkRun *run)
{
    g_autofree char *id = g_strconcat(run->name, ":" MEASURE_BUSY, NULL);
    return metrics_find(comparison->metrics, id);
}

static double change_in(const Metric *total)
{
    return fabs(total->value[SIDE_HEAD] - total->value[SIDE_BASE]);
}

/* A stray is a kernel that only one side has, so it shows only in the total. The slower side's
 * largest stray is a suspect if that side has more strays than the other, or if each side has one
 * and they are launched equally often. Otherwise the result has no `run`. */
static Suspect weigh_strays(const GPtrArray *kernels, BenchmarkRun *run, const Metric *total)
{
    Side slow = is_worse(total) ? SIDE_HEAD : SIDE_BASE;
    Metric *largest[SIDE_COUNT] = {0};
    guint count[SIDE_COUNT] = {0};
    FOR_EACH (Metric, row, kernels) {
        Side side = row->symbol[SIDE_HEAD] ? SIDE_HEAD : SIDE_BASE;
        if (row->symbol[!side] || time_in(row, side) < total->value[side] * LEAST_SHARE)
            continue;
        count[side]++;
        largest[side] = time_in(row, side) > time_in(largest[side], side) ? row : largest[side];
    }
    bool replaced =
        count[SIDE_BASE] == 1 && count[SIDE_HEAD] == 1 &&
        row_launches(largest[SIDE_BASE], SIDE_BASE) == row_launches(largest[SIDE_HEAD], SIDE_HEAD);
    if (!replaced && count[slow] <= count[!slow])
        return (Suspect){0};
    largest[!slow] = replaced ? largest[!slow] : NULL;
    Suspect suspect = weigh(run, largest[SIDE_BASE], largest[SIDE_HEAD], slow);
    return suspect.cost > change_in(total) / 10 ? suspect : (Suspect){0};
}

static bool is_wanted(const Suspect *suspect, bool regressed)
{
    if (suspect->slow == SIDE_HEAD)
        return regressed;
    return suspect->run->output.status == OUTPUT_UNCHECKED && suspect->rows[SIDE_HEAD] &&
           suspect->rows[SIDE_HEAD]->gated && suspect->slowdown > SUSPICIOUS_GAIN;
}

static void find_in_run(GPtrArray *suspects, const Comparison *comparison, BenchmarkRun *run,
                        bool all)
{
    const Metric *total = total_of(comparison, run);
    bool regressed = run_regressed(comparison, run);
    g_autoptr(GPtrArray) kernels = g_ptr_array_new();
    FOR_EACH (Metric, row, comparison->metrics) {
        if ((row->symbol[SIDE_BASE] || row->symbol[SIDE_HEAD]) && run_has_metric(run, row))
            g_ptr_array_add(kernels, row);
    }
    FOR_EACH (Metric, row, kernels) {
        if (!has_moved(row) || !row->symbol[SIDE_BASE] || !row->symbol[SIDE_HEAD])
            continue;
        Suspect suspect = weigh(run, row, row, is_worse(row) ? SIDE_HEAD : SIDE_BASE);
        if ((row->gated || row->share >= LEAST_SHARE) && (all || is_wanted(&suspect, regressed)))
            keep(suspects, suspect);
    }
    Suspect stray = total && total->gated && has_moved(total) ? weigh_strays(kernels, run, total)
                                                              : (Suspect){0};
    if (stray.run && (all || is_wanted(&stray, regressed)))
        keep(suspects, stray);
}

/* Regressions go first. */
static int by_cost(const void *first, const void *second)
{
    const Suspect *a = *(Suspect *const *)first, *b = *(Suspect *const *)second;
    return a->slow != b->slow ? (int)b->slow - (int)a->slow : ORDER(b->cost, a->cost);
}

GPtrArray *suspects_find(const Comparison *comparison, bool all)
{
    GPtrArray *suspects = g_ptr_array_new_with_free_func(suspect_free);
    FOR_EACH (BenchmarkRun, run, comparison->benchmarks)
        find_in_run(suspects, comparison, run, all);
    g_ptr_array_sort(suspects, by_cost);
    return suspects;
}

void suspect_blame(const Suspect *suspect, const Comparison *comparison, const char *cause)
{
    Metric *row = suspect->rows[suspect->rows[SIDE_HEAD] ? SIDE_HEAD : SIDE_BASE];
    Metric *total = total_of(comparison, suspect->run);
    g_free(row->cause);
    row->cause = g_strdup(cause);
    Metric *timed = case_of_kernel(comparison->metrics, row);
    if (timed && timed->cause && suspect->cost >= change_in(timed) / 2) {
        g_autofree char *named = timed->cause;
        timed->cause = g_strjoin(" ", named, cause, NULL);
    }
    if (!total || metric_fails(row) || !metric_fails(total) || total->cause ||
        suspect->slow != SIDE_HEAD || suspect->cost < change_in(total) / 2)
        return;
    const char *start = row->id + strlen(suspect->run->name) + 1;
    g_autofree char *name = g_strndup(start, metric_measure(row) - 1 - start);
    g_autofree char *shown = text_shorten(name, LONGEST_NAME);
    total->cause = g_strdup_printf("Mostly in %s. %s", shown, cause);
}
