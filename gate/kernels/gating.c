/* With fixed iterations, both sides do the same job. Then a kernel's row names a culprit, and the
 * totals catch what no row shows: new kernels, renamed ones, and the host's stalls.
 *
 * With adaptive iterations, a faster kernel is launched more often and the totals mean nothing.
 * Only the time of one launch does, so a kernel that has no counterpart cannot be judged. */
#include "gate/kernels/gating.h"

#include "gate/kernels/rows.h"
#include "util/list.h"
#include "util/text.h"

#include <math.h>

#define SMALL_SHARE 0.01

/* A harness launches what it measures at least this often, and what sets it up less. */
#define FEWEST_ITERATIONS 5

bool kernel_may_flush(const char *name)
{
    static char *const patterns[] = {"*fillfunctor*",   "[memset]",       "*flush*",
                                     "*clear*cache*",   "*clear*l2*",     "*l2*clear*",
                                     "*::block_stream", "*::spin_kernel", NULL};
    g_autofree char *lowered = g_ascii_strdown(name, -1);
    return text_matches(patterns, lowered);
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

static bool paired(const KernelRow *row)
{
    return row->count[SIDE_BASE] && row->count[SIDE_HEAD];
}

static bool transfers(const KernelRow *row)
{
    return kernel_row_name(row)[0] == '[';
}

static double mean_of(const Metric *metric, Side side)
{
    double sum = 0;
    for (guint pair = 0; pair < metric->samples.first->len; pair++)
        sum += fmax(*metric_sample(metric, side, pair), 0);
    return sum / MAX(metric_count(metric, side), 1);
}

static bool large(const double time[SIDE_COUNT], const double whole[SIDE_COUNT])
{
    return time[SIDE_BASE] > SMALL_SHARE * whole[SIDE_BASE] ||
           time[SIDE_HEAD] > SMALL_SHARE * whole[SIDE_HEAD];
}

/* Triton's do_bench zeroes 256 MiB of int32 before each launch, 1024 to 2048 of them to a block. */
static const KernelRow *find_do_bench_flush(const GPtrArray *shapes)
{
    static char *const grids[] = {"32768", "65536", "131072", NULL};
    FOR_EACH (const KernelRow, row, shapes) {
        const char *grid = facts_get(row->time->facts[SIDE_HEAD], FACT_GRID);
        if (paired(row) && !row->fitful && row->count[SIDE_HEAD] > FEWEST_ITERATIONS && grid &&
            strv_has(grids, grid) && strstr(kernel_row_name(row), "FillFunctor<int>"))
            return row;
    }
    return NULL;
}

/* Shapes are taken together here, since one job may be cut up differently from run to run. */
static bool counts_vary(GPtrArray *shapes, const Metric *busy, const double whole[SIDE_COUNT])
{
    g_autoptr(GPtrArray) rows = kernel_rows_match(shapes, busy, false);
    FOR_EACH (const KernelRow, row, rows) {
        if (!row->steady && !row->fitful && !transfers(row) && large(row->total, whole))
            return true;
    }
    return false;
}

static bool repeated(const KernelRow *row)
{
    return MAX(row->count[SIDE_BASE], row->count[SIDE_HEAD]) >= FEWEST_ITERATIONS;
}

/* do_bench flushes with a fill, so there a kernel such as flush_cache is the program's own. */
static bool flushes(const KernelRow *row, bool do_bench)
{
    const char *name = kernel_row_name(row);
    return kernel_may_flush(name) && (!do_bench || transfers(row) || strstr(name, "at::"));
}

/* Marks what a harness measures, and sums its time. A fill may be that, if nothing else is. */
static void count_measured(GPtrArray *rows, bool do_bench, double whole[SIDE_COUNT])
{
    bool other_work = false, repetition = false;
    FOR_EACH (const KernelRow, row, rows) {
        repetition = repetition || repeated(row);
        other_work = other_work || (repeated(row) && !flushes(row, do_bench));
    }
    whole[SIDE_BASE] = whole[SIDE_HEAD] = 0;
    FOR_EACH (KernelRow, row, rows) {
        bool flush = other_work && flushes(row, do_bench);
        row->measured = !flush && (repeated(row) || !repetition);
        if (!row->measured)
            ungate(row->time, flush ? "the harness's flush" : "set-up");
        FOR_EACH_SIDE (side)
            whole[side] += row->measured ? row->total[side] : 0;
    }
}

/* A copy's time depends on the host and its mean on the mix of sizes, so the total judges it. */
static void gate_rows(GPtrArray *rows, const double whole[SIDE_COUNT], bool adaptive)
{
    FOR_EACH (KernelRow, row, rows) {
        row->measured = !adaptive || row->measured;
        row->counted = row->measured && large(row->total, whole);
        row->time->gated = row->counted && !row->fitful && (adaptive || !transfers(row));
        if (row->measured && row->count[SIDE_HEAD])
            row->time->share = row->total[SIDE_HEAD] / whole[SIDE_HEAD];
        FOR_EACH_SIDE (side) {
            if (row->count[side])
                facts_printf(row->time->facts[side], MEASURE_LAUNCHES, "%.0f", row->count[side]);
        }
    }
}

/* Where the same job takes more launches or fewer, it is their sum that compares. */
static void add_total(GPtrArray *metrics, KernelRow *row)
{
    Metric *total = add_copy(metrics, row->time, MEASURE_TOTAL);
    FOR_EACH_SIDE (side) {
        for (guint pair = 0; pair < total->samples.first->len; pair++)
            *metric_sample(total, side, pair) *= *metric_sample(row->launches, side, pair);
    }
    row->time->gated = false;
}

/* do_bench flushes once for every 1.25 calls, give or take its rounding. */
static Metric *add_iteration_time(GPtrArray *metrics, const Metric *busy, const GPtrArray *rows,
                                  const KernelRow *flush)
{
    Metric *iteration = add_copy(metrics, busy, MEASURE_ITERATION);
    FOR_EACH_SIDE (side) {
        for (guint pair = 0; pair < busy->samples.first->len; pair++) {
            double sum = 0;
            FOR_EACH (const KernelRow, row, rows) {
                if (row->counted)
                    sum += fmax(*metric_sample(row->time, side, pair) *
                                    *metric_sample(row->launches, side, pair),
                                0);
            }
            *metric_sample(iteration, side, pair) =
                sum / *metric_sample(flush->launches, side, pair);
        }
    }
    iteration->threshold = BACKSTOP_THRESHOLD;
    return iteration;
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
        if (row->counted && row->count[side] && !paired(row))
            return true;
    }
    return false;
}

/* Whether head has a kernel that neither a row nor an equal count of launches vouches for. */
static bool has_unmatched(const GPtrArray *rows, const Metric *busy, bool adaptive)
{
    bool arrived = false;
    FOR_EACH (const KernelRow, row, rows) {
        arrived = arrived || (row->counted && !row->count[SIDE_BASE] &&
                              (adaptive || !launched_as_often(rows, row)));
    }
    return arrived && (adaptive || only_on(rows, SIDE_BASE)) && metric_count(busy, SIDE_BASE);
}

/* The time of an iteration is a mean over a script's cases, and moves when one comes or goes. Work
 * that is added to an iteration makes for fewer flushes, and a new case for more. */
static bool cases_changed(const GPtrArray *rows, const KernelRow *flush)
{
    double more = flush->count[SIDE_HEAD] - flush->count[SIDE_BASE];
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

static double passes_of(const Metric *range, Side side)
{
    const char *passes = facts_get(range->facts[side], FACT_PASSES);
    return passes ? g_ascii_strtod(passes, NULL) : 0;
}

/* A span that nobody chose takes in loading and the host's jitter, and only has to catch a stall.
 * Under a time budget, a range means something only if it is inside the harness's loop. */
static void gate_spans(GPtrArray *metrics, const GateRules *rules, const double whole[SIDE_COUNT],
                       double fewest_passes)
{
    FOR_EACH (Metric, metric, metrics) {
        bool range = metric->source == SOURCE_RANGE;
        bool unchosen = range
                            ? metric->optional
                            : metric == metrics_find_measure(metrics, SOURCE_DEVICE, MEASURE_SPAN);
        if (unchosen && !metric_id_matches(metric->id, rules->gate))
            metric->threshold = BACKSTOP_THRESHOLD;
        if (!range)
            continue;
        double time[SIDE_COUNT];
        FOR_EACH_SIDE (side)
            time[side] = mean_of(metric, side) * passes_of(metric, side);
        bool looped =
            MAX(passes_of(metric, SIDE_BASE), passes_of(metric, SIDE_HEAD)) >= fewest_passes;
        metric->gated = looped && (!unchosen || large(time, whole));
    }
}

/* The part of a loop in which the GPU waits for the host is as noisy as the host. */
static void gate_loop(GPtrArray *metrics, const Metric *busy, const GateRules *rules)
{
    Metric *loop = metrics_find_measure(metrics, SOURCE_DEVICE, MEASURE_LOOP);
    if (loop && !metric_id_matches(loop->id, rules->gate))
        loop->threshold =
            BACKSTOP_THRESHOLD * fmax(1 - mean_of(busy, SIDE_BASE) / mean_of(loop, SIDE_BASE), 0);
}

static void ungate_totals(GPtrArray *metrics)
{
    FOR_EACH (Metric, metric, metrics) {
        bool total = metric->source == SOURCE_PROCESS ||
                     (metric->source == SOURCE_DEVICE &&
                      !g_str_equal(metric_measure(metric), MEASURE_ITERATION));
        if (total && metric->gated)
            ungate(metric, "iterations fit a time budget");
    }
}

static void doubt(Metric *total)
{
    total->gated = total->undecidable = true;
    metric_set_note(total, "head has kernels that match none of base's, launched a different "
                           "number of times: name them under `aliases:`, or fix the iterations and "
                           "say `iterations: fixed`");
}

void kernels_match(GPtrArray *metrics, const GateRules *rules)
{
    Metric *busy = metrics_find_measure(metrics, SOURCE_DEVICE, MEASURE_BUSY);
    if (!busy)
        return;
    g_autoptr(GPtrArray) shapes = kernel_rows_take(metrics, busy);
    double whole[SIDE_COUNT] = {0};
    FOR_EACH (const KernelRow, shape, shapes) {
        FOR_EACH_SIDE (side)
            whole[side] += shape->total[side];
    }
    const KernelRow *flush = find_do_bench_flush(shapes);
    bool refitted = flush && flush->count[SIDE_BASE] != flush->count[SIDE_HEAD];
    bool adaptive = rules->iterations == ITERATIONS_UNDECLARED
                        ? refitted || counts_vary(shapes, busy, whole)
                        : rules->iterations == ITERATIONS_ADAPTIVE;

    g_autoptr(GPtrArray) rows = kernel_rows_match(shapes, busy, adaptive);
    if (adaptive)
        count_measured(rows, flush, whole);
    gate_rows(rows, whole, adaptive);
    kernel_rows_excuse_fusion(rows, rules->gpu_threshold, adaptive);
    gate_loop(metrics, busy, rules);
    gate_spans(metrics, rules, whole, adaptive ? fewest_launches(rows) / 2 : 0);

    Metric *total = adaptive && flush ? add_iteration_time(metrics, busy, rows, flush) : busy;
    if (adaptive)
        ungate_totals(metrics);
    bool meaningless = adaptive && (!flush || cases_changed(rows, flush));
    if (meaningless && flush)
        ungate(total, "the cases differ");
    if (rules->iterations != ITERATIONS_FIXED && has_unmatched(rows, busy, adaptive)) {
        doubt(total);
        if (meaningless)
            total->threshold = INFINITY;
    }
    FOR_EACH (KernelRow, row, rows) {
        if (!adaptive && paired(row) && row->count[SIDE_BASE] != row->count[SIDE_HEAD])
            add_total(metrics, row);
        g_ptr_array_add(metrics, g_steal_pointer(&row->time));
    }
}
