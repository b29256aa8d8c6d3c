/* What a run asks of the history: where it left off, and each metric's last values. */
#include "store/history.h"
#include "store/history_write.h"
#include "store/runs.h"

typedef struct {
    const char *gate, *machine;
    const Metric *metric;
    guint most;
    GArray *values;
} Search;

static bool same_or_absent(const char *stored, const char *wanted)
{
    return g_str_equal(stored, wanted ? wanted : "");
}

static bool take_values(const Series *series, void *data, GError **error G_GNUC_UNUSED)
{
    const Search *search = data;
    const Metric *metric = search->metric;
    if (!g_str_equal(series->id, metric->id) || !g_str_equal(series->unit, metric->unit) ||
        !g_str_equal(series->machine, search->machine) ||
        !same_or_absent(series->timer, metric->timer) ||
        !same_or_absent(series->gate, search->gate))
        return true;
    guint count = series->points->len;
    for (guint i = count - MIN(count, search->most); i < count; i++)
        g_array_append_val(search->values, series_point(series, i)->value);
    return true;
}

GArray *store_recent_values(Store *store, const Result *result, const Comparison *comparison,
                            const Metric *metric, guint most, GError **error)
{
    g_autofree char *machine = hardware_class(&comparison->hardware);
    g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(double));
    Search search = {result->gate, machine, metric, most, values};
    SeriesFilter filter = {(char *[]){metric->id, NULL}, NULL, machine, result->origin.project,
                           .points_only = true};
    FOR_EACH_ROW (row, store, "SELECT project FROM origin WHERE name = ?", TEXT(filter.project))
        filter.project = g_intern_string(sql_text(row, 0));
    return store_each_series(store, &filter, take_values, &search, error) ? g_steal_pointer(&values)
                                                                          : NULL;
}

bool store_last_measured(Store *store, const NextRun *next, char **commit, GError **error)
{
    *commit = NULL;
    FOR_EACH_ROW (
        row, store,
        "SELECT r.id FROM visit JOIN revision r ON r.key = revision"
        " JOIN origin ON origin.key = origin JOIN comparison c ON c.key = comparison"
        " JOIN run ON run.key = c.run"
        " WHERE role = ?1 AND is_project(project, ?2) AND visit.branch = ?3 AND gate IS ?4"
        "  AND position < coalesce((SELECT position FROM revision WHERE id = ?5), 9e18)"
        "  AND (" RUN_TOOK_ALL " OR json_extract(run.rest, '$.origin.event') = 'schedule')"
        " GROUP BY position, json_extract(run.rest, '$.origin.workflow_run', '$.origin.attempt')"
        " HAVING NOT max(c.verdict = 'error')"
        " ORDER BY max(contains(machine, ?6)) DESC, position DESC LIMIT 1",
        INTEGER(VISIT_HEAD), TEXT(next->origin->project), TEXT(next->origin->branch),
        TEXT(next->gate), TEXT(next->head), TEXT(next->machine))
        *commit = g_strdup(sql_text(row, 0));
    return sql_check(store, error);
}
