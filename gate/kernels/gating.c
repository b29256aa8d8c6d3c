/* A kernel's row names a culprit, and the totals catch what no row shows: new kernels, renamed
 * ones, and the host's stalls. The rules, where both sides do the same job:
 *
 *   - A kernel is gated if it has over 1% of the time and every process launches it.
 *   - If head launches it more or less often than base, its launches are judged by their sum.
 *   - One with under a tenth of the time is only watched, since a kernel of a microsecond varies by
 *     more than the threshold. So is one that an autotuner picks, which shows when the processes
 *     of one side launch it differently. The totals cover both, and have to be decided.
 *   - A span in which the GPU mostly waits for the host is as noisy as the host, and has the
 *     host's threshold.
 *
 * gate/kernels/time_budget.h has the case in which the sides do not do the same job. */
#include "gate/kernels/gating.h"

#include "gate/kernels/time_budget.h"
#include "util/list.h"

#include <math.h>

#define MEASURE_TOTAL "kernel_total"
#define MEASURE_ITERATION "iteration_time"

#define MAJOR_SHARE 0.1

/* A GPU that is idle for this much of a span is waiting for the host all through it. */
#define HOST_BOUND_IDLE 0.1

static Metric *find_total(const GPtrArray *metrics, const char *measure)
{
    FOR_EACH (Metric, metric, metrics) {
        if (metric->source == SOURCE_DEVICE && g_str_equal(metric_measure(metric), measure))
            return metric;
    }
    return NULL;
}

static Metric *add_copy(GPtrArray *metrics, const Metric *like, const char *measure)
{
    Metric *copy = record_copy(like);
    g_free(copy->id);
    copy->id = g_strdup_printf("%.*s%s", (int)(metric_measure(like) - like->id), like->id, measure);
    g_ptr_array_add(metrics, copy);
    return copy;
}

static void ungate(Metric *metric, const char *why)
{
    metric->gated = false;
    metric_set_note(metric, "%s", why);
}

static bool must_be_decided(const KernelRow *row, bool adaptive)
{
    return adaptive || (row->steady && !row->recut && row->time->share >= MAJOR_SHARE);
}

/* A copy's time depends on the host and its mean on the mix of sizes, so the total judges it. */
static void gate_rows(GPtrArray *rows, const double whole[SIDE_COUNT], bool adaptive)
{
    FOR_EACH (KernelRow, row, rows) {
        row->measured = !adaptive || row->measured;
        row->counted = row->measured && is_large(row->total, whole);
        row->time->gated = row->counted && !row->fitful && (adaptive || !row->kind.transfer);
        if (row->measured && row->count[SIDE_HEAD] && row->total[SIDE_HEAD] <= whole[SIDE_HEAD])
            row->time->share = row->total[SIDE_HEAD] / whole[SIDE_HEAD];
        row->time->standing = must_be_decided(row, adaptive) ? STANDING_FULL : STANDING_WATCHED;
        FOR_EACH_SIDE (side) {
            if (row->count[side])
                facts_printf(row->time->facts[side], "launches", "%.0f", row->count[side]);
        }
    }
}

static void add_total(GPtrArray *metrics, KernelRow *row)
{
    Metric *total = add_copy(metrics, row->time, MEASURE_TOTAL);
    FOR_EACH_SIDE (side) {
        for (guint pair = 0; pair < total->samples.first->len; pair++)
            *metric_sample(total, side, pair) *= *kernel_row_launches(row, side, pair);
    }
    row->time->gated = false;
}

static bool launched_as_often(const GPtrArray *rows, const KernelRow *arrival)
{
    FOR_EACH (const KernelRow, row, rows) {
        if (row->counted && !row->count[SIDE_HEAD] &&
            row->count[SIDE_BASE] == arrival->count[SIDE_HEAD])
            return true;
    }
    return false;
}

static bool only_on(const GPtrArray *rows, Side side)
{
    FOR_EACH (const KernelRow, row, rows) {
        if (row->counted && row->count[side] && !kernel_row_paired(row))
            return true;
    }
    return false;
}

/* Whether head has a kernel that neither a row nor an equal count of launches vouches for. */
static bool has_unmatched(const GPtrArray *rows, const Metric *busy, bool adaptive)
{
    bool arrived = false;
    FOR_EACH (const KernelRow, row, rows) {
        arrived =
            arrived || (row->counted && !row->count[SIDE_BASE] && (adaptive || !row->fitful) &&
                        (adaptive || !launched_as_often(rows, row)));
    }
    return arrived && (adaptive || only_on(rows, SIDE_BASE)) && metric_count(busy, SIDE_BASE);
}

/* The time of an iteration is a mean over a script's cases, and moves when one comes or goes. Work
 * that is added to an iteration makes for fewer flushes, and a new case for more. */
static bool cases_changed(const GPtrArray *rows, const KernelRow *pacer)
{
    double more = pacer->count[SIDE_HEAD] - pacer->count[SIDE_BASE];
    bool departed = only_on(rows, SIDE_BASE), arrived = only_on(rows, SIDE_HEAD);
    return departed != arrived && (arrived ? more > 0 : more < 0);
}

static double fewest_launches(const GPtrArray *rows)
{
    double fewest = INFINITY;
    FOR_EACH (const KernelRow, row, rows) {
        if (row->counted && row->count[SIDE_HEAD])
            fewest = MIN(fewest, row->count[SIDE_HEAD]);
    }
    return fewest;
}

/* Without `range:`, a span includes start-up and the host's jitter, and only has to catch a stall.
 * Under a time budget, a range means something only if it is inside the harness's loop. */
static void gate_ranges(GPtrArray *metrics, const double whole[SIDE_COUNT], double fewest_passes)
{
    FOR_EACH (Metric, range, metrics) {
        if (range->source != SOURCE_RANGE)
            continue;
        double time[SIDE_COUNT];
        FOR_EACH_SIDE (side)
            time[side] = metric_mean(range, side) * range->passes[side];
        bool looped = MAX(range->passes[SIDE_BASE], range->passes[SIDE_HEAD]) >= fewest_passes;
        range->backstop = range->optional;
        range->gated = looped && (!range->optional || is_large(time, whole));
    }
}

/* The loop's time is there to show a stall that is too small for the span, or too rare for the
 * typical pass. */
static void allow_for_the_host(GPtrArray *metrics, const Metric *busy, const GateRules *rules)
{
    Metric *loop = find_total(metrics, MEASURE_LOOP), *span = find_total(metrics, MEASURE_SPAN);
    double idle = fmax(1 - metric_mean(busy, SIDE_BASE) / metric_mean(loop, SIDE_BASE), 0);
    double threshold = idle > HOST_BOUND_IDLE ? rules->threshold : 0;
    FOR_EACH (Metric, range, metrics) {
        if (range->source == SOURCE_RANGE)
            range->threshold = threshold;
    }
    loop->standing = STANDING_WATCHED;
    loop->threshold = span ? fmax(threshold, BACKSTOP_THRESHOLD * idle) : threshold;
    if (span)
        span->backstop = true;
}

static void ungate_totals(GPtrArray *metrics)
{
    FOR_EACH (Metric, metric, metrics) {
        bool total = metric->source == SOURCE_PROCESS || metric->source == SOURCE_DEVICE;
        if (total && metric->gated && g_str_equal(metric->unit, UNIT_SECONDS))
            ungate(metric, "iterations fit a time budget");
    }
}

/* Under a time budget, gives the nearest thing to a total, which is gated if it means anything. */
static Metric *replace_totals(GPtrArray *metrics, const GPtrArray *rows, const KernelRow *pacer)
{
    ungate_totals(metrics);
    Metric *busy = find_total(metrics, MEASURE_BUSY);
    if (!pacer)
        return busy;
    Metric *iteration = add_copy(metrics, busy, MEASURE_ITERATION);
    time_budget_iteration(rows, pacer, iteration);
    g_clear_pointer(&iteration->note, g_free);
    iteration->gated = iteration->backstop = true;
    if (cases_changed(rows, pacer))
        ungate(iteration, "the cases differ");
    return iteration;
}

static void doubt(Metric *total)
{
    total->standing = total->gated ? STANDING_DOUBTED : STANDING_VOID;
    total->gated = true;
    metric_set_note(total, "head has kernels that match none of base's, launched a different "
                           "number of times: name them under `aliases:`, or fix the iterations and "
                           "say `iterations: fixed`");
}

void kernels_match(GPtrArray *metrics, const KernelLog *log, const GateRules *rules)
{
    Metric *busy = find_total(metrics, MEASURE_BUSY);
    if (!busy)
        return;
    GPtrArray *shapes = kernel_log_shapes(log);
    double whole[SIDE_COUNT] = {0};
    FOR_EACH (KernelRow, shape, shapes) {
        kernel_row_summarise(shape, busy);
        FOR_EACH_SIDE (side)
            whole[side] += shape->total[side];
    }
    bool adaptive = rules->iterations == ITERATIONS_UNDECLARED
                        ? time_budget_shows(shapes, busy, whole)
                        : rules->iterations == ITERATIONS_ADAPTIVE;

    g_autoptr(GPtrArray) rows = kernel_rows_match(shapes, busy, adaptive);
    if (adaptive)
        time_budget_mark_measured(rows, whole);
    gate_rows(rows, whole, adaptive);
    kernel_rows_excuse_fusion(rows, rules->gpu_threshold, adaptive);
    gate_ranges(metrics, whole, adaptive ? fewest_launches(rows) / 2 : 0);
    if (find_total(metrics, MEASURE_LOOP))
        allow_for_the_host(metrics, busy, rules);

    Metric *total = adaptive ? replace_totals(metrics, rows, time_budget_pacer(shapes)) : busy;
    if (rules->iterations != ITERATIONS_FIXED && has_unmatched(rows, busy, adaptive))
        doubt(total);
    FOR_EACH (KernelRow, row, rows) {
        if (!adaptive && row->steady && kernel_row_paired(row) &&
            row->count[SIDE_BASE] != row->count[SIDE_HEAD])
            add_total(metrics, row);
        g_ptr_array_add(metrics, g_steal_pointer(&row->time));
    }
}

static bool any_time_fails(const GPtrArray *metrics, const Metric *but)
{
    FOR_EACH (const Metric, metric, metrics) {
        bool total = metric->source == SOURCE_RANGE || metric->source == SOURCE_DEVICE;
        if (total && metric != but && !metric->backstop && metric_fails(metric))
            return true;
    }
    return false;
}

void kernels_weigh(GPtrArray *metrics, const GateRules *rules)
{
    Metric *total = find_total(metrics, MEASURE_ITERATION),
           *loop = find_total(metrics, MEASURE_LOOP);
    total = total ? total : find_total(metrics, MEASURE_BUSY);
    if (!total)
        return;
    FOR_EACH (const Metric, metric, metrics) {
        /* Renaming the one kernel that `gate:` names must not switch the gate off. */
        if (metric->source == SOURCE_KERNEL && metric->verdict == VERDICT_REMOVED &&
            metric_id_matches(metric->id, rules->gate))
            total->gated = true;
    }
    if (total->standing == STANDING_DOUBTED && total->verdict != VERDICT_INCONCLUSIVE)
        g_clear_pointer(&total->note, g_free);

    /* The loop's time does not repeat what a total or a range says. */
    if (loop && loop->standing == STANDING_WATCHED &&
        (loop->verdict == VERDICT_IMPROVEMENT || any_time_fails(metrics, loop)))
        loop->gated = false;
}
