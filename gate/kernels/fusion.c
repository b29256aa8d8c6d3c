/* A kernel may be slower for having taken over the work of launches that are gone. Fusion joins
 * neighbours, so those launches must have come right before or right after its own, with no new
 * kernel in their place. Each of them excuses one launch, and the kernel that grew most has the
 * first claim. */
#include "gate/kernels/gating.h"
#include "gate/kernels/rows.h"
#include "util/list.h"

#include <math.h>

typedef struct {
    KernelRow *row;
    double added;     /* time */
    double unclaimed; /* launches that are gone */
} Change;

static Change change_of(KernelRow *row, bool adaptive)
{
    double base = row->count[SIDE_BASE], head = row->count[SIDE_HEAD];
    double scale = adaptive && base && head ? base / head : 1; /* the harness chose head's count */
    bool fewer = !head || (!adaptive && row->steady && head < base);
    return (Change){row, row->total[SIDE_HEAD] * scale - row->total[SIDE_BASE],
                    fewer ? base - head : 0};
}

static int most_added_first(const void *left, const void *right)
{
    const Change *a = *(void *const *)left, *b = *(void *const *)right;
    return (a->added < b->added) - (a->added > b->added);
}

static double times_beside(const KernelRow *row, const char *where, const KernelRow *other,
                           Side side)
{
    const char *name = facts_get(other->launches->facts[side], FACT_NAME);
    g_autofree char *fact = g_strconcat(where, name, NULL);
    const char *times = name ? facts_get(row->launches->facts[side], fact) : NULL;
    return times ? g_ascii_strtod(times, NULL) : 0;
}

static bool claim_neighbours(const KernelRow *row, const char *where, GPtrArray *changes)
{
    FOR_EACH (const Change, other, changes) {
        if (!other->row->count[SIDE_BASE] && times_beside(row, where, other->row, SIDE_HEAD))
            return false;
    }
    bool claimed = false;
    FOR_EACH (Change, other, changes) {
        double times = other->unclaimed > 0 ? times_beside(row, where, other->row, SIDE_BASE) : 0;
        /* Set-up that ran once before a loop is no neighbour of the loop's first kernel. */
        if (other->row != row && times >= MIN(row->count[SIDE_BASE], 2)) {
            other->unclaimed -= MIN(times, row->count[SIDE_BASE]);
            claimed = true;
        }
    }
    return claimed;
}

void kernel_rows_excuse_fusion(GPtrArray *rows, double threshold, bool adaptive)
{
    g_autoptr(GPtrArray) changes = g_ptr_array_new_with_free_func(g_free);
    double freed = 0;
    FOR_EACH (KernelRow, row, rows) {
        Change change = change_of(row, adaptive);
        if (!row->measured || row->fitful)
            continue;
        g_ptr_array_add(changes, g_memdup2(&change, sizeof change));
        if (!row->count[SIDE_BASE] || (change.unclaimed && change.added < 0))
            freed -= change.added * (1 + threshold);
    }
    g_ptr_array_sort(changes, most_added_first);
    FOR_EACH (const Change, change, changes) {
        KernelRow *row = change->row;
        if (!row->time->gated || !row->count[SIDE_BASE] || change->added > freed ||
            change->added <= threshold * row->total[SIDE_BASE])
            continue;
        bool next = claim_neighbours(row, FACT_NEXT, changes);
        if (claim_neighbours(row, FACT_PREVIOUS, changes) || next) {
            freed -= change->added;
            row->time->gated = false;
            metric_set_note(row->time, "adds no more time than its vanished neighbours took");
        }
    }
}
