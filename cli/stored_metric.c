#include "cli/stored_metric.h"

#include "engine/database.h"
#include "store/result_file.h"
#include "util/list.h"

#include <math.h>

#define RUNS_SEARCHED 50

void stored_metric_clear(StoredMetric *stored)
{
    record_free(stored->result);
    *stored = (StoredMetric){0};
}

/* By any glob that names metrics, or by a kernel's or phase's bare name. */
static bool is_named(const Metric *metric, const char *glob)
{
    g_autofree char *as_case = g_strconcat("*/", glob, ":*", NULL);
    return !metric->derived && metric_is_time(metric) && metric->value[SIDE_HEAD] > 0 &&
           metric_id_matches(metric->id, (char *[]){(char *)glob, as_case, NULL});
}

/* Takes `result`, and gives the ids that match. The last of them is chosen. */
static GStrv search(StoredMetric *stored, Result *result, const char *glob)
{
    GStrv ids = NULL;
    stored_metric_clear(stored);
    stored->result = result;
    FOR_EACH (const Comparison, comparison, result->comparisons) {
        FOR_EACH (const Metric, metric, comparison->metrics) {
            if (!is_named(metric, glob))
                continue;
            strv_add(&ids, metric->id);
            *stored = (StoredMetric){result, comparison, metric};
        }
    }
    return ids;
}

static bool search_newest(StoredMetric *stored, Store *store, const char *glob, GStrv *ids,
                          GError **error)
{
    g_autoptr(GPtrArray) runs = store_runs(store, &(RunFilter){.most = RUNS_SEARCHED}, error);
    FOR_EACH (const ListedRun, run, runs) {
        Result *result = store_load_listed(store, run, LOAD_OUTLINE, error);
        if (!result || (*ids = search(stored, result, glob)))
            return result;
    }
    return runs;
}

static bool search_runs(StoredMetric *stored, const char *glob, const char *run, const char *db,
                        GStrv *ids, GError **error)
{
    bool file = run && (strpbrk(run, "./") || g_file_test(run, G_FILE_TEST_IS_REGULAR));
    g_autoptr(Store) store = file ? NULL : database_open(db, STORE_READ, error);
    if (!file && !store)
        return false;
    if (!run)
        return search_newest(stored, store, glob, ids, error);
    Result *result = file ? result_file_read(run, error) : store_load(store, run, error);
    *ids = result ? search(stored, result, glob) : NULL;
    return result;
}

bool stored_metric_find(StoredMetric *stored, const char *glob, const char *run, const char *db,
                        GError **error)
{
    g_auto(GStrv) ids = NULL;
    if (!search_runs(stored, glob, run, db, &ids, error))
        return false;
    if (!ids)
        return fail(error, "`%s` names no time in %s", glob, run ? run : "the latest runs");
    g_autofree char *summary = strv_summary(ids, 8);
    return !ids[1] || fail(error, "`%s` names more than one time: %s", glob, summary);
}

double stored_metric_share(const StoredMetric *stored)
{
    const Metric *metric = stored->metric;
    if (metric->share > 0)
        return metric->share;

    /* A harness's case is timed per iteration, which says nothing of its share. */
    if (metric->source != SOURCE_PROCESS && metric->source != SOURCE_DEVICE)
        return NAN;
    g_autofree char *id =
        g_strdup_printf("%.*swall", (int)(metric_measure(metric) - metric->id), metric->id);
    const Metric *wall = metrics_find(stored->comparison->metrics, id);
    return wall ? metric->value[SIDE_HEAD] / wall->value[SIDE_HEAD] : NAN;
}

bool stored_metric_on_gpu(const StoredMetric *stored)
{
    Source source = stored->metric->source;
    return source == SOURCE_KERNEL || source == SOURCE_DEVICE || source == SOURCE_RANGE;
}
