#include "runner/gpu/neighbours.h"

#include "gate/kernels/gating.h"
#include "util/list.h"

/* Of one kernel. */
#define NEIGHBOUR_LIMIT 64

typedef struct {
    const char *name;
    bool next;
    guint count;
} Neighbour;

static void count_neighbour(Neighbours *neighbours, const Work *work, const Work *other, bool next)
{
    GArray *known = g_hash_table_lookup(neighbours, work->shape->name);
    if (!known) {
        known = g_array_new(FALSE, FALSE, sizeof(Neighbour));
        g_hash_table_insert(neighbours, (char *)work->shape->name, known);
    }
    FOR_EACH_VALUE (Neighbour, neighbour, known) {
        if (neighbour->name == other->shape->name && neighbour->next == next) {
            neighbour->count++;
            return;
        }
    }
    if (known->len < NEIGHBOUR_LIMIT)
        g_array_append_vals(known, &(Neighbour){other->shape->name, next, 1}, 1);
}

static void join(Neighbours *neighbours, const Work *first, const Work *second)
{
    if (first) {
        count_neighbour(neighbours, first, second, true);
        count_neighbour(neighbours, second, first, false);
    }
}

/* Streams interleave on the GPU, but the host issues the steps of one job together. */
static int compare_launch_order(const void *left, const void *right)
{
    const Work *a = *(void *const *)left, *b = *(void *const *)right;
    if (a->device != b->device)
        return strcmp(a->device, b->device);
    return (a->correlation > b->correlation) - (a->correlation < b->correlation);
}

Neighbours *neighbours_find(const Trace *trace)
{
    g_autoptr(GPtrArray) launches = g_ptr_array_sized_new(trace->work->len);
    FOR_EACH_VALUE (Work, work, trace->work)
        g_ptr_array_add(launches, work);
    g_ptr_array_sort(launches, compare_launch_order);

    /* A copy or a fill is a neighbour, but does not part the kernels around it. */
    Neighbours *neighbours = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    const Work *last = NULL, *last_kernel = NULL;
    FOR_EACH (const Work, work, launches) {
        join(neighbours, last, work);
        if (work->shape->grid[0] && !work->shape->flushes) {
            join(neighbours, last_kernel == last ? NULL : last_kernel, work);
            last_kernel = work;
        }
        last = work;
    }
    return neighbours;
}

void neighbours_describe(const Neighbours *neighbours, const char *name, Facts *facts)
{
    const GArray *known = g_hash_table_lookup((GHashTable *)neighbours, name);
    if (!known)
        return;
    FOR_EACH_VALUE (const Neighbour, neighbour, known) {
        g_autofree char *fact =
            g_strconcat(neighbour->next ? FACT_NEXT : FACT_PREVIOUS, neighbour->name, NULL);
        facts_printf(facts, fact, "%u", neighbour->count);
    }
}
