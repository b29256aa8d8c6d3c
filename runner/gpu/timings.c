#include "runner/gpu/timings.h"

#include "gate/kernels/match.h"
#include "gate/verdict/statistics.h"
#include "runner/gpu/pauses.h"
#include "runner/gpu/ranks.h"
#include "runner/gpu/shapes.h"
#include "util/list.h"

#define NANOSECOND 1e-9

/* A kernel whose grid grows with each step gets one row, and ranges named after their step stop
 * getting rows. */
#define SHAPES_OF_A_KERNEL 32
#define RANGE_NAMES 200

#define LAUNCHES_IN_A_SLICE 100

/* The launches of one kernel, in one shape or in all. */
typedef struct {
    const Shape *shape; /* of the latest launch */
    guint64 count;
    double total;
    guint shapes; /* in a tally of all of a kernel's */
} Tally;

/* Loading, compiling and lazy set-up make the GPU wait once, and a stall makes it wait every time.
 * So the two longest waits for each kernel are taken for one-offs. */
static gint64 one_off_waits(const Trace *trace, gint64 from, const GArray *pauses)
{
    g_autoptr(GHashTable) waits = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    gint64 sum = 0, until = 0;
    FOR_EACH_VALUE (const Work, work, trace->work) {
        if (work->shape->collective || work->time.start < from)
            continue;
        gint64 *longest = g_hash_table_lookup(waits, work->shape->name);
        if (!longest)
            g_hash_table_insert(waits, (char *)work->shape->name, longest = g_new0(gint64, 2));
        if (until && work->time.start > until) {
            gint64 wait = pauses_span((Interval){until, work->time.start}, pauses);
            sum += MAX(wait - longest[1], 0);
            longest[1] = CLAMP(wait, longest[1], longest[0]);
            longest[0] = MAX(wait, longest[0]);
        }
        until = MAX(until, work->time.end);
    }
    return sum;
}

static Reading *add_time(Readings *readings, Source source, const char *name, const char *measure,
                         double nanoseconds)
{
    Reading *reading =
        readings_add(readings, source, name, measure, nanoseconds * NANOSECOND, UNIT_SECONDS);
    reading->timer = g_strdup("cupti");
    return reading;
}

/* Passes that overlap, as nested ranges do, count once. */
static gint64 time_in_passes(const Trace *trace, const GArray *pauses)
{
    gint64 sum = 0, until = 0;
    FOR_EACH_VALUE (const Pass, pass, trace->passes) {
        if (pass->whole.end > until)
            sum += pauses_span((Interval){MAX(pass->whole.start, until), pass->whole.end}, pauses);
        until = MAX(until, pass->whole.end);
    }
    return sum;
}

static void name_rank(Reading *reading, gint rank)
{
    if (rank != NO_RANK)
        facts_printf(reading->facts, FACT_RANK, "%d", rank);
}

static void add_totals(const Trace *trace, const TraceRequest *request, const Ranks *ranks,
                       const GArray *pauses, Readings *readings)
{
    Reading *busy = add_time(readings, SOURCE_DEVICE, NULL, MEASURE_BUSY, ranks->busy);
    busy->launched = shapes_digest(trace->work, 0, false, request->code);
    name_rank(busy, ranks->busiest);
    if (request->ranges) {
        if (ranks->ranges) /* the slowest rank's step decides */
            busy->role = ROLE_PART;
        add_time(readings, SOURCE_DEVICE, NULL, MEASURE_LOOP,
                 ranks->ranges ? ranks->in_steps : time_in_passes(trace, pauses));
        return;
    }

    Interval all = {0};
    FOR_EACH_VALUE (const Work, work, trace->work)
        interval_cover(&all, work->time);
    all.start = MAX(all.start, ranks->all_begun);
    gint64 span = pauses_span(all, pauses);
    add_time(readings, SOURCE_DEVICE, NULL, MEASURE_SPAN, span);
    add_time(readings, SOURCE_DEVICE, NULL, MEASURE_LOOP,
             span - one_off_waits(trace, all.start, pauses));
}

static Tally *tally_for(GHashTable *known, GPtrArray *in_order, const void *key)
{
    Tally *tally = g_hash_table_lookup(known, key);
    if (!tally) {
        g_ptr_array_add(in_order, tally = g_new0(Tally, 1));
        g_hash_table_insert(known, (void *)key, tally);
    }
    return tally;
}

static void tally_add(Tally *tally, const Work *work)
{
    tally->shape = work->shape;
    tally->count++;
    tally->total += (double)(work->time.end - work->time.start);
}

/* The last slice takes what is left over. `work` is the first that the pass launched. */
static guint add_slices(const Trace *trace, const Work *work, Interval pass, const GArray *pauses,
                        GArray *slices)
{
    const Work *end = (Work *)trace->work->data + trace->work->len;
    guint count = 0;
    for (gint64 from = pass.start, until = from; until < pass.end; from = until, count++) {
        bool last = end - work < 2L * LAUNCHES_IN_A_SLICE ||
                    work[2 * LAUNCHES_IN_A_SLICE - 1].time.start >= pass.end;
        until = last ? pass.end : (work += LAUNCHES_IN_A_SLICE)->time.start;
        g_array_append_vals(slices, &(double){pauses_span((Interval){from, until}, pauses)}, 1);
    }
    return count;
}

/* Slices are kept for as long as every pass has had the same number of them. */
static void add_pass(const Trace *trace, const Work *work, Interval pass, const GArray *pauses,
                     Reading *range)
{
    guint passes = range->passes->len, slices = range->slices->len;
    if ((slices || !passes) &&
        add_slices(trace, work, pass, pauses, range->slices) * passes != slices)
        g_array_set_size(range->slices, 0);
    g_array_append_vals(range->passes, &(double){pauses_span(pass, pauses) * NANOSECOND}, 1);
}

/* NULL once there are too many. */
static Reading *range_for(GHashTable *known, const char *name, char *const *named,
                          Readings *readings)
{
    Reading *reading = g_hash_table_lookup(known, name);
    if (!reading && (strv_has(named, name) || g_hash_table_size(known) < RANGE_NAMES)) {
        reading = add_time(readings, SOURCE_RANGE, name, MEASURE_RANGE, 0);
        reading->optional = !strv_has(named, name);
        g_hash_table_insert(known, (char *)name, reading);
    }
    return reading;
}

static void add_steps(const JobRange *range, Reading *reading)
{
    name_rank(reading, range->slowest);
    FOR_EACH_VALUE (const Step, step, range->steps)
        g_array_append_vals(reading->passes, &(double){step_time(step) * NANOSECOND}, 1);
}

static void add_ranges(const Trace *trace, char *const *named, const Ranks *ranks,
                       const GArray *pauses, Readings *readings)
{
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    FOR_EACH (const JobRange, range, ranks->ranges) {
        Reading *reading = range_for(known, range->name, named, readings);
        if (reading)
            add_steps(range, reading);
    }
    const Work *work = (Work *)trace->work->data;
    FOR_EACH_VALUE (const Pass, pass, trace->passes) {
        while (work->time.start < pass->time.start)
            work++;
        Reading *reading = ranks->ranges ? NULL : range_for(known, pass->name, named, readings);
        if (reading)
            add_pass(trace, work, pass->time, pauses, reading);
    }
    FOR_EACH (Reading, reading, readings) {
        if (reading->source != SOURCE_RANGE)
            continue;
        reading->value = values_mean((double *)reading->passes->data, reading->passes->len);
        facts_printf(reading->facts, "iterations", "%u", reading->passes->len);
    }
}

static guint hash_shape(const void *key)
{
    const Shape *shape = key;
    return g_direct_hash(shape->name) + shape->grid[0] * 31 + shape->grid[1] * 1021 +
           shape->grid[2] * 65521;
}

static gboolean same_launch(const void *left, const void *right)
{
    const Shape *a = left, *b = right;
    return a->name == b->name && memcmp(a->grid, b->grid, sizeof a->grid) == 0 &&
           memcmp(a->block, b->block, sizeof a->block) == 0;
}

static void add_kernel(const Tally *tally, bool shaped, GHashTable *code, Readings *readings)
{
    const Shape *shape = tally->shape;
    g_autofree char *grid = shape_dimensions(shape->grid), *block = shape_dimensions(shape->block);
    g_autofree char *name = shaped && shape_is_kernel(shape)
                                ? g_strdup_printf("%s/grid=%s,block=%s", shape->name, grid, block)
                                : g_strconcat(shape->name, "/" SHAPE_ANY, NULL);
    Reading *time =
        add_time(readings, SOURCE_KERNEL, name, MEASURE_KERNEL, tally->total / tally->count);
    time->launches = shape_describe(shape, code, time->facts);
    time->launches.count = tally->count;
    if (shape->collective)
        facts_set(time->facts, FACT_COLLECTIVE, "yes");
}

static void add_kernels(const Trace *trace, GHashTable *code, Readings *readings)
{
    g_autoptr(GHashTable) by_shape = g_hash_table_new(hash_shape, same_launch);
    g_autoptr(GHashTable) by_name = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) shapes = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    FOR_EACH_VALUE (const Work, work, trace->work) {
        const Shape *shape = work->shape;
        Tally *both[] = {tally_for(by_shape, shapes, shape),
                         tally_for(by_name, names, shape->name)};
        both[1]->shapes += both[0]->count == 0;
        for (size_t i = 0; i < G_N_ELEMENTS(both); i++)
            tally_add(both[i], work);
    }
    FOR_EACH (const Tally, tally, shapes) {
        if (tally_for(by_name, names, tally->shape->name)->shapes <= SHAPES_OF_A_KERNEL)
            add_kernel(tally, true, code, readings);
    }
    FOR_EACH (const Tally, tally, names) {
        if (tally->shapes > SHAPES_OF_A_KERNEL)
            add_kernel(tally, false, code, readings);
    }
}

void timings_read(const Trace *trace, const TraceRequest *request, Readings *readings)
{
    g_autoptr(GArray) pauses = pauses_gather(trace->pauses);
    g_auto(Ranks) ranks = ranks_weigh(trace);
    add_totals(trace, request, &ranks, pauses, readings);
    add_ranges(trace, request->ranges, &ranks, pauses, readings);
    add_kernels(trace, request->code, readings);
}

double timings_paused(const Trace *trace, Interval time)
{
    g_autoptr(GArray) pauses = pauses_gather(trace->pauses);
    return pauses_within(time, pauses) * NANOSECOND;
}
