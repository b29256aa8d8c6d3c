#include "gate/verdict/renamed_phases.h"

#include "util/list.h"

/* The phases of one table, or the named ones, that each side alone has. */
typedef struct {
    GPtrArray *only[SIDE_COUNT];
} Strays;

static void strays_free(void *data)
{
    Strays *strays = data;
    FOR_EACH_SIDE (side)
        g_ptr_array_unref(strays->only[side]);
    g_free(strays);
}

static void add_stray(GHashTable *tables, Metric *metric, Side side)
{
    g_autofree char *table = g_strndup(metric->id, strrchr(metric->id, ':') - metric->id);
    Strays *strays = g_hash_table_lookup(tables, table);
    if (!strays) {
        strays = g_new(Strays, 1);
        *strays = (Strays){{g_ptr_array_new(), g_ptr_array_new()}};
        g_hash_table_insert(tables, g_steal_pointer(&table), strays);
    }
    g_ptr_array_add(strays->only[side], metric);
}

static void join(Metric *found, const Metric *lost)
{
    for (guint pair = 0; pair < found->samples.first->len; pair++)
        *metric_sample(found, SIDE_BASE, pair) = *metric_sample(lost, SIDE_BASE, pair);
    metric_set_note(found, "on base it is `%s`", metric_measure(lost));
}

void renamed_phases_match(GPtrArray *metrics, const char *row)
{
    g_autoptr(GHashTable) tables =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, strays_free);
    FOR_EACH (Metric, metric, metrics) {
        FOR_EACH_SIDE (side) {
            if (metric->source == SOURCE_PHASE && metric->proposed == ROLE_TOTAL &&
                !metric_count(metric, !side) &&
                metric_count(metric, side) == metric->samples.first->len)
                add_stray(tables, metric, side);
        }
    }
    GHashTableIter each;
    g_hash_table_iter_init(&each, tables);
    for (void *table, *strays; g_hash_table_iter_next(&each, &table, &strays);) {
        GPtrArray *lost = ((Strays *)strays)->only[SIDE_BASE];
        GPtrArray *found = ((Strays *)strays)->only[SIDE_HEAD];
        for (guint i = 0; i < lost->len; i++) {
            Metric *metric = lost->pdata[i];
            if (lost->len == found->len && !g_str_equal(table, row)) {
                join(found->pdata[i], metric);
                g_ptr_array_remove(metrics, metric);
            } else if (found->len) {
                metric->optional = false;
                metric_set_note(metric, "if it was renamed, say so under `aliases:`");
            } else if (metric->optional) {
                metric->optional = false;
                metric->incomparable = true;
                metric_set_note(metric, "head does not print it");
            }
        }
    }
}
