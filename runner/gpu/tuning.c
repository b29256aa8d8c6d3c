/* An autotuner times each variant of one kernel in a burst of launches, with an L2 flush before
 * each and no other kernel between, and then goes back to one of them. A sweep over input sizes
 * looks the same but for that return, which is therefore what marks the bursts as trials. */
#include "runner/gpu/recording.h"

/* Triton's do_bench opens with five flushed launches, from which it plans the rest. */
#define SHORTEST_BURST 6

/* In nanoseconds. A quicker fill cannot have written as much as any L2 holds. */
#define QUICKEST_FLUSH 10000

typedef struct {
    Work *first;          /* of the launches that may be trials */
    GPtrArray *tried;     /* the variants that have had a burst since then */
    const Shape *current; /* the variant launched last */
    const Shape *chosen;  /* the last winner, while it is still being launched */
    guint burst;          /* the flushed launches of `current` */
} Search;

static void start_over(Search *search, Work *work)
{
    search->first = work;
    g_ptr_array_set_size(search->tried, 0);
}

static bool was_tried(const Search *search, const Shape *shape)
{
    return g_ptr_array_find(search->tried, shape, NULL);
}

static void end_burst(Search *search, Work *work)
{
    const Shape *last = search->current, *next = work->shape;
    bool timed = search->burst >= SHORTEST_BURST;
    if (timed && last != search->chosen)
        g_ptr_array_add(search->tried, (Shape *)last);
    if (timed || next != last)
        search->burst = 0;
    search->current = next;

    bool returned = was_tried(search, next);
    search->chosen = returned || next == search->chosen ? next : NULL;
    if (returned && search->tried->len > 1) {
        for (Work *trial = search->first; trial < work; trial++)
            trial->left_out = true;
    }
    if (returned || (next != last && (!was_tried(search, last) || next->name != last->name)))
        start_over(search, work);
}

void recording_leave_out_tuning(Recording *recording)
{
    g_autoptr(GPtrArray) tried = g_ptr_array_new();
    Search search = {(Work *)recording->work->data, tried, &(Shape){0}};
    bool flushed = false;
    FOR_EACH_VALUE (Work, work, recording->work) {
        if (work->shape->flushes) {
            flushed = flushed || work->time.end - work->time.start >= QUICKEST_FLUSH;
        } else if (shape_is_kernel(work->shape)) {
            if (!flushed || work->shape != search.current)
                end_burst(&search, work);
            search.burst += flushed;
            flushed = false;
        }
    }
}
