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

static char *id_of(const void *reading)
{
    return reading_id(reading, NULL);
}

bool runs_combine(const GPtrArray *runs, const char *row, Readings *combined, GError **error)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    FOR_EACH (Readings, run, runs)
        g_ptr_array_extend(all, run, NULL, NULL);
    g_autoptr(GPtrArray) lists = list_group(all, id_of);
    FOR_EACH (const GPtrArray, alike, lists) {
        if (!combine(alike, runs->len, row, combined, error))
            return false;
    }
    return true;
}
