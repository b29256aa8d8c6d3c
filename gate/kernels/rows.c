/* A kernel that has the same shapes in every process gets a row for each. Otherwise even a shape
 * that both sides have may stand for different work: doubling the elements of a block gives each
 * input size the grid that the size below it had. All its launches then make one row. */
#include "gate/kernels/rows.h"

#include "util/list.h"

#include <math.h>

#define FOR_EACH_PROCESS(side, pair, ran)                                                          \
    FOR_EACH_SIDE (side)                                                                           \
        for (guint pair = 0; pair < (ran)->samples.first->len; pair++)                             \
            if (!isnan(*metric_sample(ran, side, pair)))

static double launches_in(const KernelRow *row, Side side, guint pair)
{
    return *kernel_row_launches(row, side, pair);
}

static double total_in(const KernelRow *row, Side side, guint pair)
{
    return launches_in(row, side, pair) * fmax(*metric_sample(row->time, side, pair), 0);
}

static void summarise(KernelRow *row, const Metric *ran)
{
    double processes[] = {metric_count(ran, SIDE_BASE), metric_count(ran, SIDE_HEAD)};
    double count[SIDE_COUNT] = {0}, total[SIDE_COUNT] = {0};
    FOR_EACH_PROCESS (side, pair, ran) {
        count[side] += launches_in(row, side, pair);
        total[side] += total_in(row, side, pair);
    }
    FOR_EACH_SIDE (side) {
        row->count[side] = count[side] / MAX(processes[side], 1);
        row->total[side] = total[side] / MAX(processes[side], 1);
    }
    row->steady = true;
    FOR_EACH_PROCESS (side, pair, ran)
        row->steady = row->steady && launches_in(row, side, pair) == row->count[side];
}

/* A fact on which the shapes of a row disagree lists its first few values. */
static void merge_facts(Facts *facts, const Facts *more)
{
    FOR_EACH (const Fact, fact, more) {
        const char *known = facts_get(facts, fact->name);
        g_auto(GStrv) values = g_strsplit(known ? known : "", "/", 0);
        strv_add_once(&values, g_strv_length(values) < 4 ? fact->value : "…");
        g_autofree char *joined = g_strjoinv("/", values);
        facts_set(facts, fact->name, joined);
    }
}

static void add_launches(KernelRow *row, const KernelRow *shape, Side side, guint pair)
{
    kernel_row_add(row, side, pair, launches_in(shape, side, pair),
                   *metric_sample(shape->time, side, pair));
    merge_facts(row->time->facts[side], shape->time->facts[side]);
    row->time->symbol[side] = shape->time->symbol[side];
    row->time->code[side] = shape->time->code[side];
}

static guint shapes_in(const GPtrArray *family, Side side, guint pair)
{
    guint count = 0;
    FOR_EACH (const KernelRow, shape, family)
        count += launches_in(shape, side, pair) > 0;
    return count;
}

static void match_family(const GPtrArray *family, const Metric *ran, GPtrArray *rows)
{
    bool by_shape = true, several = false;
    FOR_EACH_PROCESS (side, pair, ran) {
        guint shapes = shapes_in(family, side, pair);
        by_shape = by_shape && (!shapes || shapes == family->len);
        several = several || shapes > 1;
    }
    guint first = rows->len;
    KernelRow *row = NULL;
    FOR_EACH (const KernelRow, shape, family) {
        if (by_shape || !row)
            g_ptr_array_add(rows, row = kernel_row_blank(shape));
        row->mixed = several && !by_shape;
        FOR_EACH_PROCESS (side, pair, ran) {
            if (launches_in(shape, side, pair))
                add_launches(row, shape, side, pair);
        }
    }
    for (guint i = first; i < rows->len; i++)
        summarise(list_at(rows, i), ran);
    if (rows->len == first + 1) {
        KernelRow *only = list_at(rows, first);
        g_free(only->time->id);
        only->time->id = g_strconcat(only->family, ":" MEASURE_KERNEL, NULL);
    }
}

static char *family_of(const void *shape)
{
    return g_strdup(((const KernelRow *)shape)->family);
}

GPtrArray *kernel_rows_match(const GPtrArray *shapes, const Metric *ran)
{
    g_autoptr(GPtrArray) families = list_group(shapes, family_of);
    GPtrArray *rows = g_ptr_array_new_with_free_func(kernel_row_free);
    FOR_EACH (const GPtrArray, family, families)
        match_family(family, ran, rows);
    return rows;
}
