#include "gate/kernels/time_budget.h"

#include "util/list.h"

/* A harness launches what it measures at least this often, and what sets it up less. */
#define FEWEST_ITERATIONS 5

/* A loop is a fixed one if kernels with this share of the time are launched equally often always.
 */
#define FIXED_SHARE 0.05

static bool repeated(const KernelRow *row)
{
    return MAX(row->count[SIDE_BASE], row->count[SIDE_HEAD]) >= FEWEST_ITERATIONS;
}

/* A time budget changes the count of everything in its loop from process to process. An autotuner
 * changes only the counts of what it picks. Shapes are taken together here, since one job may be
 * cut up differently from run to run. */
bool time_budget_shows(GPtrArray *shapes, const Metric *ran, const double whole[SIDE_COUNT])
{
    g_autoptr(GPtrArray) rows = kernel_rows_match(shapes, ran, false);
    bool varies = false;
    double fixed = 0;
    FOR_EACH (const KernelRow, row, rows) {
        if (row->kind.transfer || metric_is_sporadic(row->time))
            continue;
        varies = varies || (!row->steady && is_large(row->total, whole));
        if (row->steady && repeated(row) && row->count[SIDE_BASE] == row->count[SIDE_HEAD])
            fixed += row->total[SIDE_HEAD];
    }
    return varies && fixed < FIXED_SHARE * whole[SIDE_HEAD];
}

/* A fill may be what is measured, if nothing else is. */
void time_budget_mark_measured(GPtrArray *rows, double whole[SIDE_COUNT])
{
    bool other_work = false, repetition = false;
    FOR_EACH (const KernelRow, row, rows) {
        repetition = repetition || repeated(row);
        other_work = other_work || (repeated(row) && !row->kind.flush);
    }
    whole[SIDE_BASE] = whole[SIDE_HEAD] = 0;
    FOR_EACH (KernelRow, row, rows) {
        bool flush = other_work && row->kind.flush;
        row->measured = !flush && (repeated(row) || !repetition);
        if (!row->measured)
            metric_set_note(row->time, flush ? "the harness's flush" : "set-up");
        FOR_EACH_SIDE (side)
            whole[side] += row->measured ? row->total[side] : 0;
    }
}
