/* A harness that fills a time budget launches a faster kernel more often. What it reports then
 * decides or, if it reports nothing, the time of one launch. */
#include "gate/kernels/match.h"

#include "gate/kernels/rows.h"
#include "util/list.h"

#include <math.h>

#define MEASURE_TOTAL "kernel_total"

/* A harness launches what it measures at least this often, and what sets it up less. */
#define FEWEST_ITERATIONS 5

static bool is_large(const double time[SIDE_COUNT], const double whole[SIDE_COUNT])
{
    return time[SIDE_BASE] > whole[SIDE_BASE] / 100 || time[SIDE_HEAD] > whole[SIDE_HEAD] / 100;
}

static bool is_looped(const KernelRow *row)
{
    return !row->kind.flush &&
           MAX(row->count[SIDE_BASE], row->count[SIDE_HEAD]) >= FEWEST_ITERATIONS;
}

static void add_up(const GPtrArray *rows, bool looped_only, double whole[SIDE_COUNT])
{
    FOR_EACH (const KernelRow, row, rows) {
        FOR_EACH_SIDE (side)
            whole[side] += !looped_only || is_looped(row) ? row->total[side] : 0;
    }
}

/* Whether a side's processes did unlike amounts of work. An autotuner changes only the counts of
 * what it picks. */
static bool all_counts_vary(const GPtrArray *rows, const double whole[SIDE_COUNT])
{
    bool varies = false, steady = false;
    FOR_EACH (const KernelRow, row, rows) {
        if (!is_looped(row) || !is_large(row->total, whole) || row->kind.transfer ||
            metric_is_sporadic(row->time))
            continue;
        varies = varies || !row->steady;
        steady = steady || (row->steady && row->count[SIDE_BASE] == row->count[SIDE_HEAD]);
    }
    return varies && !steady;
}

static bool any_is_reported(const GPtrArray *metrics)
{
    FOR_EACH (const Metric, metric, metrics) {
        if (metric->source == SOURCE_HARNESS)
            return true;
    }
    return false;
}

static Metric *find_total(const GPtrArray *metrics, const char *measure)
{
    FOR_EACH (Metric, metric, metrics) {
        if (metric->source == SOURCE_DEVICE && g_str_equal(metric_measure(metric), measure))
            return metric;
    }
    return NULL;
}

static bool launched_alike(const KernelRow *row, bool adaptive)
{
    const Metric *time = row->time;
    FOR_EACH_TEXT (fact, ((const char *[]){"grid", "block", "shared memory", NULL})) {
        if (g_strcmp0(facts_get(time->facts[SIDE_BASE], fact),
                      facts_get(time->facts[SIDE_HEAD], fact)))
            return false;
    }
    return time->code[SIDE_BASE] && time->code[SIDE_BASE] == time->code[SIDE_HEAD] &&
           (adaptive || row->count[SIDE_BASE] == row->count[SIDE_HEAD]);
}

static void count_launches(KernelRow *row)
{
    FOR_EACH_SIDE (side) {
        if (row->count[side])
            facts_printf(row->time->facts[side], FACT_LAUNCHES, "%.0f", row->count[side]);
    }
}

static void describe(KernelRow *row, const double whole[SIDE_COUNT], bool measured, bool adaptive)
{
    row->time->same_launches = launched_alike(row, adaptive);
    if (!measured)
        metric_set_note(row->time, row->kind.flush ? "the harness's flush" : "set-up");
    else if (row->count[SIDE_HEAD])
        row->time->share = row->total[SIDE_HEAD] / whole[SIDE_HEAD];
    count_launches(row);
}

/* A kernel that head launches more or less often than base is judged by the sum of its launches. */
static void add_sum(GPtrArray *metrics, KernelRow *row)
{
    Metric *sum = record_copy(row->time);
    g_free(sum->id);
    sum->id = g_strdup_printf("%.*s" MEASURE_TOTAL,
                              (int)(metric_measure(row->time) - row->time->id), row->time->id);
    FOR_EACH_SIDE (side) {
        for (guint pair = 0; pair < sum->samples.first->len; pair++)
            *metric_sample(sum, side, pair) *= *kernel_row_launches(row, side, pair);
    }
    row->time->proposed = ROLE_SHOWN;
    g_ptr_array_add(metrics, sum);
}

/* Under a time budget, a range means something only if it is inside the harness's loop. */
static void describe_ranges(GPtrArray *metrics, const double whole[SIDE_COUNT],
                            double fewest_passes)
{
    FOR_EACH (Metric, range, metrics) {
        if (range->source != SOURCE_RANGE)
            continue;
        double time[SIDE_COUNT];
        FOR_EACH_SIDE (side)
            time[side] = metric_mean(range, side) * range->passes[side];
        bool looped = MAX(range->passes[SIDE_BASE], range->passes[SIDE_HEAD]) >= fewest_passes;
        if (!looped || (range->optional && !is_large(time, whole)))
            range->proposed = ROLE_SHOWN;
    }
}

/* A copy's time depends on the host and its mean on the mix of sizes, so the total judges it.
 * Returns whether launches are gone. */
static bool add_fixed(GPtrArray *metrics, const GPtrArray *rows, const double whole[SIDE_COUNT])
{
    bool gone = false;
    FOR_EACH (KernelRow, row, rows) {
        double base = row->count[SIDE_BASE], head = row->count[SIDE_HEAD];
        bool large = is_large(row->total, whole);
        describe(row, whole, true, false);
        row->time->proposed = large && !row->kind.transfer ? ROLE_PART : ROLE_SHOWN;
        gone |= row->steady && large && head < base;
        if (row->steady && base && head && base != head)
            add_sum(metrics, row);
        g_ptr_array_add(metrics, g_steal_pointer(&row->time));
    }
    describe_ranges(metrics, whole, 0);
    return gone;
}

/* With nothing else in the loop, a fill or a rare launch is what is measured. Returns whether each
 * of head's large kernels could be compared with one of base's. */
static bool add_adaptive(GPtrArray *metrics, const GPtrArray *rows, bool reported)
{
    double whole[SIDE_COUNT] = {0}, fewest_launches = INFINITY;
    add_up(rows, true, whole);
    bool any_looped = whole[SIDE_BASE] || whole[SIDE_HEAD], matched = true;
    if (!any_looped)
        add_up(rows, false, whole);
    FOR_EACH (KernelRow, row, rows) {
        bool measured = is_looped(row) || !any_looped;
        bool counted = measured && is_large(row->total, whole);
        describe(row, whole, measured, true);
        row->time->proposed = counted && !row->mixed && !reported ? ROLE_PART : ROLE_SHOWN;
        matched = matched && !(counted && (row->mixed || !row->count[SIDE_BASE]));
        if (counted && row->count[SIDE_HEAD])
            fewest_launches = fmin(fewest_launches, row->count[SIDE_HEAD]);
        g_ptr_array_add(metrics, g_steal_pointer(&row->time));
    }
    describe_ranges(metrics, whole, fewest_launches / 2);
    return matched;
}

/* Takes the collectives out of the rows, so that they have no share and no say in any rule. */
static void describe_job(GPtrArray *metrics, GPtrArray *rows)
{
    FOR_EACH (Metric, metric, metrics) {
        const char *rank = facts_get(metric->facts[SIDE_HEAD], FACT_RANK);
        if (rank)
            metric_set_note(metric, "rank %s is the slowest", rank);
    }
    for (guint i = rows->len; i-- > 0;) {
        KernelRow *row = rows->pdata[i];
        if (metric_is_collective(row->time)) {
            row->time->proposed = ROLE_SHOWN;
            count_launches(row);
            g_ptr_array_add(metrics, g_steal_pointer(&row->time));
            g_ptr_array_remove_index(rows, i);
        }
    }
}

GpuWork kernels_match(GPtrArray *metrics, const KernelLog *log, Iterations iterations)
{
    Metric *busy = find_total(metrics, MEASURE_BUSY), *loop = find_total(metrics, MEASURE_LOOP);
    if (!busy)
        return (GpuWork){0};
    g_autoptr(GPtrArray) rows = kernel_rows_match(kernel_log_shapes(log), busy);
    describe_job(metrics, rows);
    double whole[SIDE_COUNT] = {0};
    add_up(rows, false, whole);
    bool unlike = iterations == ITERATIONS_UNDECLARED && all_counts_vary(rows, whole);
    GpuWork work = {
        .adaptive = unlike || iterations == ITERATIONS_ADAPTIVE,
        .ranged = !find_total(metrics, MEASURE_SPAN),
        .idle =
            loop ? fmax(1 - metric_mean(busy, SIDE_BASE) / metric_mean(loop, SIDE_BASE), 0) : 0};
    if (!work.adaptive) {
        work.launches_gone = add_fixed(metrics, rows, whole);
        return work;
    }
    bool reported = any_is_reported(metrics), matched = add_adaptive(metrics, rows, reported);
    busy->incomparable = (unlike || !matched) && !reported && metric_count(busy, SIDE_BASE);
    if (busy->incomparable)
        metric_set_note(busy, unlike ? "its processes make unlike numbers of launches: give the "
                                       "harness's `format`, or set `iterations`"
                                     : "the harness runs for a fixed time, and the sides' kernels "
                                       "or shapes differ: give its `format`, or use `aliases:`");
    return work;
}

bool kernels_loop_repeats(const Metric *metric, const GPtrArray *metrics)
{
    if (metric->role != ROLE_PART || metric->source != SOURCE_DEVICE ||
        !g_str_equal(metric_measure(metric), MEASURE_LOOP))
        return false;
    FOR_EACH (const Metric, other, metrics) {
        bool on_gpu = other->source == SOURCE_RANGE || other->source == SOURCE_DEVICE;
        bool stalls_too = metric->low > other->high + metric->threshold;
        if (on_gpu && other->role == ROLE_TOTAL && metric_fails(other) && !stalls_too)
            return true;
    }
    return metric->verdict == VERDICT_IMPROVEMENT;
}
