#include "store/run_files.h"

#include "gate/model/redact.h"
#include "store/history_write.h"
#include "store/result_file.h"
#include "util/list.h"
#include "util/timestamp.h"

/* Names sort by time. */
static char *path_of(const char *folder, const Result *result)
{
    g_autofree char *time = timestamp_format(result->time, TIMESTAMP_ISO);
    g_strdelimit(time, ":", '-');
    return g_strdup_printf("%s/%.*s/%s-%s.json", folder, (int)strlen("2026-05"), time, time,
                           result->id);
}

static void slim(Result *result)
{
    result_scrub(result);
    FOR_EACH (Comparison, comparison, result->comparisons) {
        FOR_EACH (Metric, metric, comparison->metrics) {
            if (metric_fails(metric))
                continue;
            g_array_set_size(metric->samples.first, 0);
            FOR_EACH_SIDE (side)
                g_array_set_size(metric->samples.values[side], 0);
        }
    }
}

/* Some shards of a run cannot be imported without the others. */
static bool is_wanted(const Result *result)
{
    return result->shards <= 1 && is_of_a_branch(result, result->comparisons->pdata[0]);
}

bool run_files_write(Store *store, const char *folder, Tally *tally, GError **error)
{
    g_autoptr(GPtrArray) runs = store_runs(store, &(RunFilter){0}, error);
    FOR_EACH (const ListedRun, run, runs) {
        g_autoptr(Result) result = store_load_listed(store, run, LOAD_WHOLE, error);
        if (!result || !result_check(result, error))
            return false;
        if (!is_wanted(result))
            continue;
        g_autofree char *path = path_of(folder, result);
        bool known = g_file_test(path, G_FILE_TEST_EXISTS);
        slim(result);
        if (!known && !result_file_write_small(result, path, error))
            return false;
        tally->added += !known;
        tally->known += known;
    }
    return runs != NULL;
}
