#include "gate/kernels/match.h"

#include "gate/kernels/time_budget.h"
#include "util/list.h"

#include <math.h>

#define MEASURE_TOTAL "kernel_total"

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

/* A copy's time depends on the host and its mean on the mix of sizes, so the total judges it. */
static void describe(KernelRow *row, const double whole[SIDE_COUNT], bool adaptive)
{
    row->measured = !adaptive || row->measured;
    row->counted = row->measured && is_large(row->total, whole);
    row->time->same_launches = launched_alike(row, adaptive);
    row->time->proposed =
        row->counted && (adaptive || !row->kind.transfer) ? ROLE_PART : ROLE_SHOWN;
    if (row->measured && row->count[SIDE_HEAD] && row->total[SIDE_HEAD] <= whole[SIDE_HEAD])
        row->time->share = row->total[SIDE_HEAD] / whole[SIDE_HEAD];
    FOR_EACH_SIDE (side) {
        if (row->count[side])
            facts_printf(row->time->facts[side], "launches", "%.0f", row->count[side]);
    }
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

GpuWork kernels_match(GPtrArray *metrics, const KernelLog *log, Iterations iterations)
{
    Metric *busy = find_total(metrics, MEASURE_BUSY), *loop = find_total(metrics, MEASURE_LOOP);
    if (!busy)
        return (GpuWork){0};
    GPtrArray *shapes = kernel_log_shapes(log);
    double whole[SIDE_COUNT] = {0}, fewest_launches = INFINITY;
    FOR_EACH (KernelRow, shape, shapes) {
        kernel_row_summarise(shape, busy);
        FOR_EACH_SIDE (side)
            whole[side] += shape->total[side];
    }
    GpuWork work = {
        .adaptive = iterations == ITERATIONS_UNDECLARED ? time_budget_shows(shapes, busy, whole)
                                                        : iterations == ITERATIONS_ADAPTIVE,
        .ranged = !find_total(metrics, MEASURE_SPAN),
        .idle =
            loop ? fmax(1 - metric_mean(busy, SIDE_BASE) / metric_mean(loop, SIDE_BASE), 0) : 0};

    g_autoptr(GPtrArray) rows = kernel_rows_match(shapes, busy, work.adaptive);
    if (work.adaptive)
        time_budget_mark_measured(rows, whole);
    FOR_EACH (KernelRow, row, rows) {
        describe(row, whole, work.adaptive);
        double base = row->count[SIDE_BASE], head = row->count[SIDE_HEAD];
        bool fixed = !work.adaptive && row->steady;
        work.launches_gone |= fixed && row->counted && head < base;
        busy->incomparable |=
            work.adaptive && row->counted && !base && metric_count(busy, SIDE_BASE);
        fewest_launches = row->counted && head ? fmin(fewest_launches, head) : fewest_launches;
        if (fixed && base && head && base != head)
            add_sum(metrics, row);
        g_ptr_array_add(metrics, g_steal_pointer(&row->time));
    }
    describe_ranges(metrics, whole, work.adaptive ? fewest_launches / 2 : 0);
    if (busy->incomparable)
        metric_set_note(busy, "the harness runs for a fixed time, and head has kernels that match "
                              "none of base's: name them under `aliases:`, or fix the iterations "
                              "and say `iterations: fixed`");
    return work;
}

bool kernels_loop_repeats(const Metric *metric, const GPtrArray *metrics)
{
    if (metric->role != ROLE_PART || metric->source != SOURCE_DEVICE ||
        !g_str_equal(metric_measure(metric), MEASURE_LOOP))
        return false;
    FOR_EACH (const Metric, other, metrics) {
        bool on_gpu = other->source == SOURCE_RANGE || other->source == SOURCE_DEVICE;
        if (on_gpu && other->role == ROLE_TOTAL && metric_fails(other))
            return true;
    }
    return metric->verdict == VERDICT_IMPROVEMENT;
}
