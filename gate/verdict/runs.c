#include "gate/verdict/runs.h"

#include "gate/verdict/statistics.h"
#include "util/list.h"

static bool combine(const GPtrArray *alike, guint runs, const char *row, Readings *combined,
                    GError **error)
{
    Reading *reading = record_copy(alike->pdata[0]);
    g_ptr_array_add(combined, reading);
    g_autofree char *id = reading_id(reading, row);
    if (alike->len != runs && reading->role == ROLE_TOTAL && !reading->optional)
        return fail(error, "%s came %u times from %u runs of the client", id, alike->len, runs);

    g_autofree double *values = g_new(double, alike->len), *means = g_new(double, alike->len);
    bool ratios = runs > 1 && alike->len == runs;
    for (guint i = 0; i < alike->len; i++) {
        const Reading *each = alike->pdata[i];
        if (!g_str_equal(each->unit, reading->unit))
            return fail(error, "%s came in `%s` and in `%s`", id, reading->unit, each->unit);
        values[i] = each->value;
        ratios = ratios && each->value > 0;
        means[i] = each->mean > 0 ? each->mean : each->value;
    }
    reading->value = values_middle_mean(values, alike->len);
    g_array_append_vals(reading->passes, values, ratios ? runs : 0);
    if (reading->mean > 0 || (runs > 1 && reading->role == ROLE_TOTAL))
        reading->mean = values_mean(means, alike->len);
    return true;
}

bool runs_combine(const GPtrArray *runs, const char *row, Readings *combined, GError **error)
{
    g_autoptr(GHashTable) by_id = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    FOR_EACH (const Readings, run, runs) {
        FOR_EACH (Reading, reading, run) {
            g_autofree char *id = reading_id(reading, row);
            GPtrArray *alike = g_hash_table_lookup(by_id, id);
            if (!alike) {
                g_hash_table_insert(by_id, g_steal_pointer(&id), alike = g_ptr_array_new());
                g_ptr_array_add(lists, alike);
            }
            g_ptr_array_add(alike, reading);
        }
    }
    FOR_EACH (const GPtrArray, alike, lists) {
        if (!combine(alike, runs->len, row, combined, error))
            return false;
    }
    return true;
}
