/* A run out of the database. */
#include "store/runs.h"

#include "gate/verdict/merge.h"
#include "util/list.h"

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

static void load_metrics(Store *store, gint64 comparison, LoadDepth depth, GPtrArray *metrics)
{
    FOR_EACH_ROW (row, store,
                  "SELECT rest, key, id, unit, better, gated, verdict, note, base, head, change,"
                  " low, high, base_spread, head_spread, threshold, pairs"
                  " FROM outcome WHERE comparison = ? ORDER BY key",
                  INTEGER(comparison)) {
        Metric *metric = record_append(metrics, &metric_type);
        read_record(store, row, &metric_type, metric);
        if (depth == LOAD_OUTLINE)
            continue;
        FOR_EACH_ROW (pair, store,
                      "SELECT base, head, head_first FROM pair WHERE outcome = ? ORDER BY number",
                      INTEGER(sqlite3_column_int64(row, 1)))
            metric_add_pair(metric, sql_real(pair, 0), sql_real(pair, 1),
                            sqlite3_column_int(pair, 2) ? SIDE_HEAD : SIDE_BASE);
    }
}

static Result *load_part(Store *store, const char *id, LoadDepth depth)
{
    Result *result = record_new(&result_type);
    FOR_EACH_ROW (row, store,
                  "SELECT rest, id, kind, verdict, gate, seed, note FROM run WHERE id = ?",
                  TEXT(id))
        read_record(store, row, &result_type, result);
    FOR_EACH_ROW (row, store,
                  "SELECT rest, key FROM comparison"
                  " WHERE run = (SELECT key FROM run WHERE id = ?) ORDER BY key",
                  TEXT(id)) {
        Comparison *comparison = record_append(result->comparisons, &comparison_type);
        read_record(store, row, &comparison_type, comparison);
        load_metrics(store, sqlite3_column_int64(row, 1), depth, comparison->metrics);
    }
    return result;
}

/* The other shards may be in other databases, so a missing one is only a warning. */
static Result *join_shards(const GPtrArray *parts)
{
    g_autoptr(GError) gap = NULL;
    Result *result = results_merge(parts, SEVERITY_WARNING, &gap);
    if (gap)
        result->shards = ((const Result *)parts->pdata[0])->shards;
    return result;
}

Result *store_load_listed(Store *store, const ListedRun *run, LoadDepth depth, GError **error)
{
    g_autoptr(GPtrArray) parts = record_list_new();
    sql_script(store, "SAVEPOINT loading");
    FOR_EACH_TEXT (id, run->parts)
        g_ptr_array_add(parts, load_part(store, id, depth));
    sql_script(store, "RELEASE loading");
    if (!sql_check(store, error))
        return NULL;
    return parts->len > 1 ? join_shards(parts) : g_ptr_array_steal_index(parts, 0);
}

/* The parts of each run or shard whose id starts with this, by that id. */
static GHashTable *find_runs(Store *store, const char *start)
{
    GHashTable *found = table_by_text((GDestroyNotify)g_strfreev);
    g_autoptr(GPtrArray) sharded = store_sharded_runs(store);
    FOR_EACH (const ListedRun, run, sharded) {
        if (g_str_has_prefix(run->id, start))
            g_hash_table_insert(found, g_strdup(run->id), g_strdupv(run->parts));
    }
    FOR_EACH_ROW (row, store, "SELECT id FROM run WHERE instr(id, ?) = 1", TEXT(start)) {
        char *id = g_strdup(sql_text(row, 0));
        g_hash_table_replace(found, id, g_strdupv((char *[]){id, NULL}));
    }
    return found;
}

Result *store_load(Store *store, const char *id, GError **error)
{
    ListedRun run = {.parts = (char *[]){(char *)id, NULL}};
    if (sql_value(store, "SELECT 1 FROM run WHERE id = ?", TEXT(id)))
        return store_load_listed(store, &run, LOAD_WHOLE, error);
    g_autoptr(GHashTable) found = find_runs(store, id);
    g_autoptr(GList) parts = g_hash_table_get_values(found);
    if (parts && !parts->next)
        run.parts = parts->data;
    else
        sql_fail(store, "%s run's id starts with `%s`; `noisegate runs` lists them",
                 parts ? "more than one" : "no", id);
    return store_load_listed(store, &run, LOAD_WHOLE, error);
}

GPtrArray *store_run_ids(Store *store)
{
    GPtrArray *ids = g_ptr_array_new_with_free_func(g_free);
    FOR_EACH_ROW (row, store, "SELECT id FROM run ORDER BY key")
        g_ptr_array_add(ids, g_strdup(sql_text(row, 0)));
    return ids;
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
