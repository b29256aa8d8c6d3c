/* A kernel may be slower for having taken over the work of launches that are gone. A trace does not
 * show which kernel took over what, so the slower ones pass or fail together. */
#include "gate/kernels/rows.h"

#include "util/list.h"

/* Head's time less base's. Where the harness chose head's count, that is taken to be base's. */
static double time_added(const KernelRow *row, bool adaptive)
{
    double base = row->count[SIDE_BASE], head = row->count[SIDE_HEAD];
    double scale = adaptive && base && head ? base / head : 1;
    return row->total[SIDE_HEAD] * scale - row->total[SIDE_BASE];
}

/* By the launches that are gone. A new kernel has the first claim to their time. */
static double time_freed(const KernelRow *row, bool adaptive)
{
    double base = row->count[SIDE_BASE], head = row->count[SIDE_HEAD];
    if (!row->measured || row->fitful)
        return 0;
    if (!base || !head)
        return -time_added(row, adaptive);
    return !adaptive && row->steady && head < base ? MAX(-time_added(row, adaptive), 0) : 0;
}

static bool is_slower(const KernelRow *row, double threshold, bool adaptive)
{
    return row->time->gated && row->count[SIDE_BASE] &&
           time_added(row, adaptive) > threshold * row->total[SIDE_BASE];
}

void kernel_rows_excuse_fusion(GPtrArray *rows, double threshold, bool adaptive)
{
    double freed = 0, added = 0;
    FOR_EACH (const KernelRow, row, rows) {
        freed += time_freed(row, adaptive);
        added += is_slower(row, threshold, adaptive) ? time_added(row, adaptive) : 0;
    }
    FOR_EACH (KernelRow, row, rows) {
        if (is_slower(row, threshold, adaptive) && added <= freed * (1 + threshold)) {
            row->time->gated = false;
            metric_set_note(row->time, "passes, since launches that are gone took as long as the "
                                       "slower kernels add");
        }
    }
}
