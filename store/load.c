/* Runs out of the database: one whole, or a list of summaries. */
#include "store/runs.h"

static cJSON *column_json(sqlite3_stmt *row, int column)
{
    int type = sqlite3_column_type(row, column);
    if (type == SQLITE_NULL)
        return cJSON_CreateNull();
    if (type == SQLITE_TEXT)
        return cJSON_CreateString(sql_text(row, column));
    if (g_strcmp0(sqlite3_column_decltype(row, column), "BOOLEAN") == 0)
        return cJSON_CreateBool(sqlite3_column_int(row, column));
    return cJSON_CreateNumber(sqlite3_column_double(row, column));
}

/* The first column is a JSON object, to which the others are added by name. */
static void read_record(Store *store, sqlite3_stmt *row, const RecordType *type, void *record)
{
    g_autoptr(cJSON) object = cJSON_Parse(sql_text(row, 0));
    for (int column = 1; object && column < sqlite3_column_count(row); column++)
        cJSON_AddItemToObject(object, sqlite3_column_name(row, column), column_json(row, column));
    if (object && type == &comparison_type)
        cJSON_AddArrayToObject(object, "metrics"); /* required, and read from their own table */
    g_autoptr(GError) refusal = NULL;
    if (!record_read(type, record, object, &refusal))
        sql_fail(store, "a stored run cannot be read: %s", refusal->message);
}

static void load_metrics(Store *store, gint64 comparison, GPtrArray *metrics)
{
    FOR_EACH_ROW (row, store,
                  "SELECT rest, key, id, unit, better, gated, verdict, note, base, head, change,"
                  " low, high, base_spread, head_spread, threshold, pairs"
                  " FROM outcome WHERE comparison = ? ORDER BY key",
                  INTEGER(comparison)) {
        Metric *metric = record_append(metrics, &metric_type);
        read_record(store, row, &metric_type, metric);
        FOR_EACH_ROW (pair, store,
                      "SELECT base, head, head_first FROM pair WHERE outcome = ? ORDER BY number",
                      INTEGER(sqlite3_column_int64(row, 1)))
            metric_add_pair(metric, sql_real(pair, 0), sql_real(pair, 1),
                            sqlite3_column_int(pair, 2) ? SIDE_HEAD : SIDE_BASE);
    }
}

static gint64 find_run(Store *store, const char *id)
{
    gint64 key = sql_value(store, "SELECT key FROM run WHERE id = ?", TEXT(id));
    if (key)
        return key;
    guint count = 0;
    FOR_EACH_ROW (row, store, "SELECT key FROM run WHERE instr(id, ?) = 1", TEXT(id)) {
        key = sqlite3_column_int64(row, 0);
        count++;
    }
    if (count != 1)
        sql_fail(store, "%s run's id starts with `%s`; `noisegate runs` lists them",
                 count ? "more than one" : "no", id);
    return key;
}

Result *store_load(Store *store, const char *id, GError **error)
{
    g_autoptr(Result) result = record_new(&result_type);
    sql_script(store, "SAVEPOINT loading");
    gint64 key = find_run(store, id);
    FOR_EACH_ROW (row, store,
                  "SELECT rest, id, kind, verdict, gate, seed, note FROM run WHERE key = ?",
                  INTEGER(key))
        read_record(store, row, &result_type, result);
    FOR_EACH_ROW (row, store, "SELECT rest, key FROM comparison WHERE run = ? ORDER BY key",
                  INTEGER(key)) {
        Comparison *comparison = record_append(result->comparisons, &comparison_type);
        read_record(store, row, &comparison_type, comparison);
        load_metrics(store, sqlite3_column_int64(row, 1), comparison->metrics);
    }
    sql_script(store, "RELEASE loading");
    return sql_check(store, error) ? g_steal_pointer(&result) : NULL;
}

GPtrArray *store_run_ids(Store *store)
{
    GPtrArray *ids = g_ptr_array_new_with_free_func(g_free);
    FOR_EACH_ROW (row, store, "SELECT id FROM run ORDER BY key")
        g_ptr_array_add(ids, g_strdup(sql_text(row, 0)));
    return ids;
}

static const char *const summaries =
    "WITH accepted AS (SELECT c.run, note FROM comparison c JOIN outcome ON comparison = c.key"
    "  WHERE outcome.verdict = 'accepted'),"
    " listed AS (SELECT run.*, base_commit, head_commit, branch, machine,"
    "   json_extract(c.rest, '$.head.subject') AS subject,"
    "   json_extract(c.rest, '$.base.label') AS base_label,"
    "   json_extract(c.rest, '$.head.label') AS head_label"
    "  FROM run JOIN comparison c ON c.key = (SELECT min(key) FROM comparison WHERE run = run.key)"
    "  WHERE (?1 IS NULL OR contains(note, ?1) OR contains(subject, ?1)"
    "    OR run.key IN (SELECT run FROM accepted WHERE contains(accepted.note, ?1)))"
    "   AND (?2 IS NULL OR instr(head_commit, lower(?2)) = 1) AND (?3 IS NULL OR branch = ?3)"
    "   AND (?4 IS NULL OR run.key IN (SELECT run FROM comparison WHERE contains(machine, ?4)))"
    "   AND (?5 IS NULL OR run.verdict = ?5"
    "    OR (?5 = 'accepted' AND run.key IN (SELECT run FROM accepted)))"
    "   AND time BETWEEN coalesce(?6, time) AND coalesce(?7, time)"
    "   AND (coalesce(?9, ?10) IS NULL OR (SELECT position FROM revision WHERE id = head_commit)"
    "    BETWEEN coalesce(?9, 0) AND coalesce(?10, 9e18))"
    "   AND (?11 IS NULL OR coalesce(json_extract(run.rest, '$.origin.project'), '')"
    "    IN (SELECT name FROM origin WHERE is_project(project, ?11)))"
    "  ORDER BY time DESC, run.key DESC LIMIT coalesce(?8, -1))"
    "SELECT '{}', l.id, strftime('%Y-%m-%dT%H:%M:%SZ', time, 'unixepoch') AS time, kind, l.verdict,"
    " coalesce(base_label, l.base_commit) AS base, coalesce(head_label, l.head_commit) AS head,"
    " subject, l.branch, json_extract(l.rest, '$.origin.pull_request') AS pull_request, l.machine,"
    " (SELECT project FROM origin"
    "  WHERE name = coalesce(json_extract(l.rest, '$.origin.project'), '')) AS project,"
    " l.note, count(o.key) AS metrics, total(gated AND o.verdict = 'regression') AS regressions,"
    " total(gated AND o.verdict = 'improvement') AS improvements,"
    " total(o.verdict = 'accepted') AS accepted"
    " FROM listed l JOIN comparison c ON c.run = l.key LEFT JOIN outcome o ON comparison = c.key"
    " GROUP BY l.key ORDER BY l.time DESC, l.key DESC";

GPtrArray *store_runs(Store *store, const RunFilter *filter, GError **error)
{
    const Window *window = &filter->window;
    g_autoptr(GPtrArray) runs = record_list_new();
    FOR_EACH_ROW (row, store, summaries, TEXT(filter->search), TEXT(filter->commit),
                  TEXT(filter->branch), TEXT(filter->machine), TEXT(filter->verdict),
                  OPTIONAL(window->since), OPTIONAL(window->until), OPTIONAL(filter->most),
                  OPTIONAL(window->first), OPTIONAL(window->last), TEXT(filter->project))
        read_record(store, row, &run_summary_type, record_append(runs, &run_summary_type));
    return sql_check(store, error) ? g_steal_pointer(&runs) : NULL;
}

bool store_position(Store *store, const char *commit, gint64 *position, GError **error)
{
    *position = sql_value(store,
                          "SELECT coalesce((SELECT position FROM revision WHERE id = lower(?1)),"
                          "  iif(count(*) = 1, position, 0)) FROM revision"
                          " WHERE id BETWEEN lower(substr(?1, 1, 7)) AND lower(?1) || 'g'"
                          "  AND (instr(id, lower(?1)) = 1 OR instr(lower(?1), id) = 1)",
                          TEXT(commit));
    return sql_check(store, error);
}
