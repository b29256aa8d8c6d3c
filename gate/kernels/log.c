#include "gate/kernels/log.h"

#include "gate/model/aliases.h"
#include "util/list.h"

#include <math.h>

struct KernelLog {
    GPtrArray *shapes;
    GHashTable *by_id;
    GArray *first; /* Side, for each pair */
};

static void add_pair(KernelRow *row, Side first)
{
    metric_add_pair(row->time, NAN, NAN, first);
    FOR_EACH_SIDE (side)
        g_array_set_size(row->launches[side], row->time->samples.first->len);
}

static KernelRow *row_new(const Metric *like, const GArray *first)
{
    KernelRow *row = g_new0(KernelRow, 1);
    Metric *time = row->time = record_new(&metric_type);
    time->id = g_strdup(like->id);
    time->benchmark = g_strdup(like->benchmark);
    time->timer = g_strdup(like->timer);
    time->unit = g_strdup(UNIT_SECONDS);
    time->better = BETTER_LOWER;
    time->source = SOURCE_KERNEL;
    time->optional = true;

    row->family = g_strndup(time->id, strrchr(time->id, '/') - time->id);
    FOR_EACH_SIDE (side)
        row->launches[side] = g_array_new(FALSE, TRUE, sizeof(double));
    FOR_EACH_VALUE (const Side, side, first)
        add_pair(row, *side);
    return row;
}

KernelRow *kernel_row_blank(const KernelRow *like)
{
    KernelRow *row = row_new(like->time, like->time->samples.first);
    row->kind = like->kind;
    return row;
}

void kernel_row_free(void *data)
{
    KernelRow *row = data;
    record_free(row->time);
    FOR_EACH_SIDE (side)
        g_array_unref(row->launches[side]);
    g_free(row->family);
    g_free(row);
}

void kernel_row_add(KernelRow *row, Side side, guint pair, double launches, double time)
{
    double *count = kernel_row_launches(row, side, pair),
           *mean = metric_sample(row->time, side, pair);
    *mean = *count ? (*count * *mean + launches * time) / (*count + launches) : time;
    *count += launches;
}

KernelLog *kernel_log_new(void)
{
    KernelLog log = {g_ptr_array_new_with_free_func(kernel_row_free),
                     g_hash_table_new(g_str_hash, g_str_equal),
                     g_array_new(FALSE, FALSE, sizeof(Side))};
    return g_memdup2(&log, sizeof log);
}

void kernel_log_free(KernelLog *log)
{
    g_hash_table_unref(log->by_id);
    g_ptr_array_unref(log->shapes);
    g_array_unref(log->first);
    g_free(log);
}

void kernel_log_add_pair(KernelLog *log, Side first)
{
    g_array_append_val(log->first, first);
    FOR_EACH (KernelRow, shape, log->shapes)
        add_pair(shape, first);
}

void kernel_log_record(KernelLog *log, const char *id, const char *benchmark,
                       const Reading *reading, Side side)
{
    KernelRow *shape = g_hash_table_lookup(log->by_id, id);
    if (!shape) {
        Metric like = {.id = (char *)id, .benchmark = (char *)benchmark, .timer = reading->timer};
        g_ptr_array_add(log->shapes, shape = row_new(&like, log->first));
        g_hash_table_insert(log->by_id, shape->time->id, shape);
    }
    shape->kind = reading->launches;
    shape->time->symbol[side] = reading->launches.symbol;
    shape->time->code[side] = reading->launches.code;
    facts_merge(shape->time->facts[side], reading->facts);
    kernel_row_add(shape, side, log->first->len - 1, reading->launches.count, reading->value);
}

GPtrArray *kernel_log_shapes(const KernelLog *log)
{
    return log->shapes;
}

/* What an alias made of an id, less the measure. */
static char *rename_owner(const Facts *aliases, const char *owner)
{
    g_autofree char *id = g_strconcat(owner, ":" MEASURE_KERNEL, NULL);
    char *renamed = aliases_rename(aliases, id);
    if (g_str_has_suffix(renamed, ":" MEASURE_KERNEL))
        *strrchr(renamed, ':') = '\0';
    return renamed;
}

char *kernel_rename(const Facts *aliases, const char *id)
{
    const char *slash = strrchr(id, '/');
    g_autofree char *family = g_strndup(id, slash - id);
    g_autofree char *shape = g_strndup(slash, strcspn(slash, ":"));
    g_autofree char *shaped = g_strconcat(family, shape, NULL);
    g_autofree char *owner = rename_owner(aliases, shaped);
    if (g_str_equal(owner, shaped)) {
        g_free(owner);
        owner = rename_owner(aliases, family);
    }
    bool has_shape = strstr(owner, "/grid=") || g_str_has_suffix(owner, "/" SHAPE_ANY);
    return g_strconcat(owner, has_shape ? "" : shape, ":" MEASURE_KERNEL, NULL);
}
