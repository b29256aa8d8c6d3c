/* What a run asks of the history: where it left off, and each metric's last values. */
#include "store/history.h"
#include "store/history_write.h"
#include "store/runs.h"

GArray *store_recent_values(Store *store, const Result *result, const Comparison *comparison,
                            const Metric *metric, guint most, GError **error)
{
    g_autofree char *machine = hardware_class(&comparison->hardware);
    g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(double));
    FOR_EACH_ROW (row, store,
                  "SELECT value FROM points WHERE metric = ?1 AND unit = ?2 AND machine = ?3"
                  " AND timer = coalesce(?4, '') AND gate = coalesce(?5, '')"
                  " AND is_project(project,"
                  "  coalesce((SELECT project FROM origin WHERE name = ?6), ?6))"
                  " ORDER BY position DESC LIMIT ?7",
                  TEXT(metric->id), TEXT(metric->unit), TEXT(machine), TEXT(metric->timer),
                  TEXT(result->gate), TEXT(result->origin.project), INTEGER(most))
        g_array_prepend_vals(values, &(double){sql_real(row, 0)}, 1);
    return sql_check(store, error) ? g_steal_pointer(&values) : NULL;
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
