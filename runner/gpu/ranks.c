#include "runner/gpu/ranks.h"

#include "runner/gpu/pauses.h"
#include "util/list.h"
#include "util/text.h"

/* NCCL, NVSHMEM, DeepEP, and the all-reduce of vLLM and SGLang. */
static char *const libraries[] = {"nccl*", "nvshmem*", "deep_ep::*", "*cross_device_reduce*", NULL};

/* In a lone process, these may as well be about the threads of one block. */
static char *const operations[] = {
    "*allreduce*",      "*all_reduce*", "*allgather*",  "*all_gather*", "*reducescatter*",
    "*reduce_scatter*", "*alltoall*",   "*all_to_all*", "*multimem*",   NULL};

#define ANY_RANK (-2)

static gint rank_of(const Trace *trace, guint16 process)
{
    return g_array_index(trace->ranks, gint, process);
}

bool kernel_is_collective(const char *name, bool among_ranks)
{
    g_autofree char *lowered = g_ascii_strdown(name, -1);
    return text_matches(libraries, lowered) || (among_ranks && text_matches(operations, lowered));
}

void ranks_find(Trace *trace)
{
    FOR_EACH (Shape, shape, trace->shapes)
        shape->collective = kernel_is_collective(shape->name, trace->workers > 1);
    g_autofree bool *waits = g_new0(bool, trace->ranks->len);
    FOR_EACH_VALUE (const Work, work, trace->work)
        waits[work->process] |= work->shape->collective;
    gint next = 0;
    FOR_EACH_VALUE (const gint, rank, trace->ranks)
        next = *rank >= next && *rank < G_MAXINT / 2 ? *rank + 1 : next;
    for (guint i = 0; i < trace->ranks->len; i++) {
        if (waits[i] && rank_of(trace, i) == NO_RANK)
            g_array_index(trace->ranks, gint, i) = next++;
    }
}

static GArray *distinct_ranks(const Trace *trace)
{
    GArray *ranks = g_array_new(FALSE, FALSE, sizeof(gint));
    g_autoptr(GHashTable) seen = g_hash_table_new(g_int_hash, g_int_equal);
    FOR_EACH_VALUE (gint, rank, trace->ranks) {
        if (*rank != NO_RANK && g_hash_table_add(seen, rank))
            g_array_append_vals(ranks, rank, 1);
    }
    return ranks;
}

static bool is_of(const Trace *trace, const Work *work, gint rank)
{
    return rank == ANY_RANK || rank_of(trace, work->process) == rank;
}

static gint64 busy_time(const Trace *trace, gint rank)
{
    gint64 busy = 0;
    FOR_EACH (const Fact, fact, trace->devices) {
        const char *device = g_intern_string(fact->name);
        gint64 until = 0;
        FOR_EACH_VALUE (const Work, work, trace->work) {
            if (work->device == device && work->time.end > until && !work->shape->collective &&
                is_of(trace, work, rank)) {
                busy += work->time.end - MAX(work->time.start, until);
                until = work->time.end;
            }
        }
    }
    return busy;
}

static gint64 first_start(const Trace *trace, gint rank)
{
    FOR_EACH_VALUE (const Work, work, trace->work) {
        if (is_of(trace, work, rank))
            return work->time.start;
    }
    return 0;
}

static void add_wait(GArray *waits, gint64 from, gint64 until)
{
    if (until > from)
        g_array_append_vals(waits, &(Interval){from, until}, 1);
}

/* The trace's pauses, and the times in which the rank ran nothing but collectives. */
static GArray *pauses_and_waits(const Trace *trace, gint rank)
{
    g_autoptr(GArray) waits = g_array_copy(trace->pauses);
    gint64 settled = 0, collecting = 0; /* until when it is known; until when one runs */
    FOR_EACH_VALUE (const Work, work, trace->work) {
        if (!is_of(trace, work, rank))
            continue;
        add_wait(waits, settled, MIN(work->time.start, collecting));
        settled = MAX(settled, work->shape->collective ? work->time.start : work->time.end);
        collecting = MAX(collecting, work->shape->collective ? work->time.end : 0);
    }
    add_wait(waits, settled, collecting);
    g_array_sort(waits, interval_compare);
    return pauses_gather(waits);
}

static void job_range_free(void *data)
{
    g_array_unref(((JobRange *)data)->steps);
    g_free(data);
}

/* One rank's way through a range. */
typedef struct {
    guint passes;
    gint64 own;
} Progress;

static void add_passes(const Trace *trace, gint rank, GHashTable *by_name, GPtrArray *ranges)
{
    g_autoptr(GArray) pauses = pauses_gather(trace->pauses), waits = pauses_and_waits(trace, rank);
    g_autoptr(GHashTable) progresses = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    FOR_EACH_VALUE (const Pass, pass, trace->passes) {
        if (rank_of(trace, pass->process) != rank)
            continue;
        JobRange *range = g_hash_table_lookup(by_name, pass->name);
        if (!range) {
            JobRange fresh = {pass->name, g_array_new(FALSE, FALSE, sizeof(Step))};
            g_ptr_array_add(ranges, range = g_memdup2(&fresh, sizeof fresh));
            g_hash_table_insert(by_name, (char *)pass->name, range);
        }
        Progress *progress = g_hash_table_lookup(progresses, range);
        if (!progress)
            g_hash_table_insert(progresses, range, progress = g_new0(Progress, 1));

        gint64 own = pauses_span(pass->time, waits), waited = pauses_span(pass->time, pauses) - own;
        if (progress->passes == range->steps->len)
            g_array_append_vals(range->steps, &(Step){own, waited}, 1);
        Step *step = &g_array_index(range->steps, Step, progress->passes++);
        *step = (Step){MAX(step->own, own), MIN(step->transfer, waited)};
        progress->own += own;
        range->slowest = progress->own > range->longest ? rank : range->slowest;
        range->longest = MAX(range->longest, progress->own);
    }
}

Ranks ranks_weigh(const Trace *trace)
{
    g_autoptr(GArray) all = distinct_ranks(trace);
    if (all->len < 2)
        return (Ranks){busy_time(trace, ANY_RANK), NO_RANK};
    Ranks ranks = {.busiest = NO_RANK, .ranges = g_ptr_array_new_with_free_func(job_range_free)};
    g_autoptr(GHashTable) by_name = g_hash_table_new(NULL, NULL);
    FOR_EACH_VALUE (const gint, rank, all) {
        gint64 busy = busy_time(trace, *rank);
        ranks.busiest = busy > ranks.busy ? *rank : ranks.busiest;
        ranks.busy = MAX(ranks.busy, busy);
        ranks.all_begun = MAX(ranks.all_begun, first_start(trace, *rank));
        add_passes(trace, *rank, by_name, ranks.ranges);
    }
    ranks.busy += busy_time(trace, NO_RANK);
    add_passes(trace, NO_RANK, by_name, ranks.ranges);
    FOR_EACH (const JobRange, range, ranks.ranges) {
        FOR_EACH_VALUE (const Step, step, range->steps)
            ranks.in_steps += step_time(step);
    }
    return ranks;
}

void ranks_clear(Ranks *ranks)
{
    g_clear_pointer(&ranks->ranges, g_ptr_array_unref);
}
