/* A kernel that has the same shapes in every process gets a row for each. Otherwise even a shape
 * that both sides have may stand for different work: doubling the elements of a block gives each
 * input size the grid that the size below it had. With fixed iterations, all its launches then make
 * one row. With adaptive ones that mean would shift with the counts, so the shapes are paired in
 * the order of their first launch. */
#include "gate/kernels/rows.h"

#include "util/list.h"

#include <math.h>
#include <stdlib.h>

/* A shape that another outdoes by this much, in launches and in time, was only being tried. The
 * sizes of a sweep share one time budget, so there the rarer shape takes the longer. */
#define TRIAL_LAUNCHES 4
#define TRIAL_TIME 2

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

void kernel_row_summarise(KernelRow *row, const Metric *ran)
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

static bool is_trial(const GPtrArray *family, const KernelRow *shape, Side side, guint pair)
{
    double count = launches_in(shape, side, pair);
    double total = count * *metric_sample(shape->time, side, pair);
    FOR_EACH (const KernelRow, other, family) {
        double others = launches_in(other, side, pair);
        if (others > TRIAL_LAUNCHES * count &&
            others * *metric_sample(other->time, side, pair) > TRIAL_TIME * total)
            return true;
    }
    return false;
}

/* The shapes that count in one process, in the order of their first launch. */
static GPtrArray *shapes_in(const GPtrArray *family, Side side, guint pair, bool adaptive)
{
    GPtrArray *shapes = g_ptr_array_new();
    FOR_EACH (KernelRow, shape, family) {
        if (!launches_in(shape, side, pair) || (adaptive && is_trial(family, shape, side, pair)))
            continue;
        guint at = shapes->len;
        while (at > 0 && ((KernelRow *)shapes->pdata[at - 1])->order[side] > shape->order[side])
            at--;
        g_ptr_array_insert(shapes, (gint)at, shape);
    }
    return shapes;
}

typedef enum { BY_SHAPE, BY_ORDER, BY_NAME } Pairing;

static Pairing choose_pairing(const GPtrArray *family, const Metric *ran, bool adaptive)
{
    g_autoptr(GHashTable) all = g_hash_table_new(NULL, NULL);
    guint fewest = G_MAXUINT, most = 0;
    FOR_EACH_PROCESS (side, pair, ran) {
        g_autoptr(GPtrArray) shapes = shapes_in(family, side, pair, adaptive);
        FOR_EACH (KernelRow, shape, shapes)
            g_hash_table_add(all, shape);
        fewest = shapes->len ? MIN(fewest, shapes->len) : fewest;
        most = MAX(most, shapes->len);
    }
    if (fewest == g_hash_table_size(all))
        return BY_SHAPE;
    return !adaptive ? BY_NAME : fewest == most ? BY_ORDER : BY_SHAPE;
}

static void match_family(const GPtrArray *family, const Metric *ran, bool adaptive, GPtrArray *rows)
{
    Pairing pairing = choose_pairing(family, ran, adaptive);
    g_autoptr(GHashTable) made = g_hash_table_new(NULL, NULL);
    guint first = rows->len;
    FOR_EACH_PROCESS (side, pair, ran) {
        g_autoptr(GPtrArray) shapes = shapes_in(family, side, pair, adaptive);
        for (guint i = 0; i < shapes->len; i++) {
            KernelRow *shape = list_at(shapes, i);
            void *key = pairing == BY_SHAPE ? shape : GUINT_TO_POINTER(pairing == BY_ORDER ? i : 0);
            if (!g_hash_table_contains(made, key)) {
                g_ptr_array_add(rows, kernel_row_blank(shape));
                g_hash_table_insert(made, key, rows->pdata[rows->len - 1]);
            }
            add_launches(g_hash_table_lookup(made, key), shape, side, pair);
        }
    }
    for (guint i = first; i < rows->len; i++)
        kernel_row_summarise(list_at(rows, i), ran);
    if (rows->len == first + 1) {
        KernelRow *only = list_at(rows, first);
        g_free(only->time->id);
        only->time->id = g_strconcat(only->family, ":" MEASURE_KERNEL, NULL);
    }
}

static GHashTable *groups_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                 (GDestroyNotify)g_ptr_array_unref);
}

static GPtrArray *group_for(GHashTable *groups, const char *text, size_t length)
{
    g_autofree char *key = g_strndup(text, length);
    if (!g_hash_table_contains(groups, key))
        g_hash_table_insert(groups, g_strdup(key), g_ptr_array_new());
    return g_hash_table_lookup(groups, key);
}

static bool family_has(const GPtrArray *family, Side side)
{
    FOR_EACH (const KernelRow, shape, family) {
        if (shape->count[side])
            return true;
    }
    return false;
}

/* A block size that is a template's argument changes the name. So a kernel that only base has and
 * one that only head has are the same, if they are their template's only such instances. */
static void join_instances(GPtrArray *families)
{
    g_autoptr(GHashTable) strays = groups_new();
    FOR_EACH (GPtrArray, family, families) {
        const KernelRow *shape = list_at(family, 0);
        if (family_has(family, SIDE_BASE) != family_has(family, SIDE_HEAD))
            g_ptr_array_add(group_for(strays, shape->family, strcspn(shape->family, "<")), family);
    }
    g_autoptr(GList) groups = g_hash_table_get_values(strays);
    for (const GList *group = groups; group; group = group->next) {
        GPtrArray *one = list_at(group->data, 0), *other = list_at(group->data, 1);
        if (other && !list_at(group->data, 2) &&
            family_has(one, SIDE_BASE) != family_has(other, SIDE_BASE)) {
            g_ptr_array_extend(one, other, NULL, NULL);
            g_ptr_array_set_size(other, 0);
        }
    }
}

GPtrArray *kernel_rows_match(GPtrArray *shapes, const Metric *ran, bool adaptive)
{
    g_autoptr(GHashTable) by_name = groups_new();
    g_autoptr(GPtrArray) families = g_ptr_array_new();
    FOR_EACH (KernelRow, shape, shapes) {
        GPtrArray *family = group_for(by_name, shape->family, strlen(shape->family));
        if (!family->len)
            g_ptr_array_add(families, family);
        g_ptr_array_add(family, shape);
    }
    if (adaptive)
        join_instances(families);
    GPtrArray *rows = g_ptr_array_new_with_free_func(kernel_row_free);
    FOR_EACH (const GPtrArray, family, families)
        match_family(family, ran, adaptive, rows);
    return rows;
}
