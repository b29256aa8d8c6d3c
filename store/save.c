/* A result into the tables of runs. */
#include "store/batch.h"
#include "store/history_write.h"
#include "store/runs.h"
#include "util/list.h"

/* 64 MiB, which holds the last page of each of 10,000 series while an import adds to them all. */
#define WRITE_CACHE "PRAGMA cache_size = -65536"

#define RUN_MEMBERS ":id, :kind, :verdict, :gate, :seed, :note"

static void bind_member(sqlite3_stmt *insert, int place, const cJSON *member)
{
    if (cJSON_IsString(member))
        sqlite3_bind_text(insert, place, member->valuestring, -1, SQLITE_TRANSIENT);
    else if (cJSON_IsRaw(member)) /* as json_number writes one */
        sqlite3_bind_double(insert, place, g_ascii_strtod(member->valuestring, NULL));
    else if (cJSON_IsBool(member))
        sqlite3_bind_int(insert, place, cJSON_IsTrue(member));
    else
        sqlite3_bind_null(insert, place);
}

/* Writes a record as a row. Each :named parameter gets the record's member of that name. The last
 * parameter gets the remaining members as JSON, except `children`, which has a table of its own.
 * Returns the key of the row that was added, or 0. */
static gint64 write_record(Store *store, sqlite3_stmt *insert, const RecordType *type,
                           const void *record, const char *children)
{
    if (!insert)
        return 0;
    g_autoptr(cJSON) object = record_write_without(children, type, record, cJSON_CreateObject());
    int last = sqlite3_bind_parameter_count(insert);
    for (int place = 1; place < last; place++) {
        const char *name = sqlite3_bind_parameter_name(insert, place);
        if (name && *name == ':') {
            g_autoptr(cJSON) member = cJSON_DetachItemFromObjectCaseSensitive(object, name + 1);
            bind_member(insert, place, member);
        }
    }
    json_drop_blanks(object);
    sqlite3_bind_text(insert, last, cJSON_PrintUnformatted(object), -1, cJSON_free);
    return sql_changes(store, insert) ? sqlite3_last_insert_rowid(store->db) : 0;
}

/* As a new row if `key` is 0. */
static gint64 write_metric(Store *store, const Metric *metric, gint64 key, gint64 comparison)
{
    sqlite3_stmt *insert = sql_query(
        store,
        "REPLACE INTO outcome VALUES (?, ?, :id, :unit, :better, :gated, :verdict, :note, :base,"
        " :head, :change, :low, :high, :base_spread, :head_spread, :threshold, :pairs, ?)",
        OPTIONAL(key), INTEGER(comparison));
    return write_record(store, insert, &metric_type, metric, "samples");
}

static void add_metric(Store *store, const Metric *metric, gint64 comparison)
{
    gint64 key = write_metric(store, metric, 0, comparison);
    const Samples *samples = &metric->samples;
    for (guint i = 0; i < samples->first->len; i++)
        sql_run(store, "INSERT INTO pair VALUES (?, ?, ?, ?, ?)", INTEGER(key), INTEGER(i + 1),
                REAL(*metric_sample(metric, SIDE_BASE, i)),
                REAL(*metric_sample(metric, SIDE_HEAD, i)),
                INTEGER(g_array_index(samples->first, Side, i) == SIDE_HEAD));
}

static void add_comparison(Store *store, const Result *result, const Comparison *comparison,
                           gint64 run)
{
    g_autofree char *machine = hardware_class(&comparison->hardware);
    sqlite3_stmt *insert = sql_query(
        store, "INSERT INTO comparison VALUES (NULL, ?, lower(?), lower(?), ?, ?, ?, ?)",
        INTEGER(run), TEXT(comparison->sides[SIDE_BASE].commit),
        TEXT(comparison->sides[SIDE_HEAD].commit), TEXT(measured_branch(result, comparison)),
        TEXT(machine), TEXT(run_verdict_names[comparison_verdict(comparison)]));
    gint64 key = write_record(store, insert, &comparison_type, comparison, "metrics");
    FOR_EACH (const Metric, metric, comparison->metrics)
        add_metric(store, metric, key);
    store_add_to_history(store, result, comparison, key);
}

bool store_add_run(Store *store, const Result *result, bool *added, GError **error)
{
    sqlite3_stmt *insert = sql_query(store,
                                     "INSERT INTO run VALUES (NULL, ?, " RUN_MEMBERS ", ?)"
                                     " ON CONFLICT (id) DO NOTHING",
                                     INTEGER(result->time));
    gint64 key = write_record(store, insert, &result_type, result, "comparisons");
    *added = key != 0;
    if (*added) {
        FOR_EACH (const Comparison, comparison, result->comparisons)
            add_comparison(store, result, comparison, key);
    }
    return sql_check(store, error);
}

static void rewrite_comparison(Store *store, const Comparison *comparison, gint64 key)
{
    write_record(store,
                 sql_query(store, "UPDATE comparison SET rest = ?2 WHERE key = ?1", INTEGER(key)),
                 &comparison_type, comparison, "metrics");
    gint64 outcome = 0;
    FOR_EACH (const Metric, metric, comparison->metrics) {
        outcome = sql_value(store, "SELECT min(key) FROM outcome WHERE comparison = ? AND key > ?",
                            INTEGER(key), INTEGER(outcome));
        write_metric(store, metric, outcome, key);
    }
}

void store_rewrite_run(Store *store, const Result *result)
{
    gint64 run = sql_value(store, "SELECT key FROM run WHERE id = ?", TEXT(result->id)), key = 0;
    write_record(store,
                 sql_query(store, "REPLACE INTO run VALUES (?, ?, " RUN_MEMBERS ", ?)",
                           INTEGER(run), INTEGER(result->time)),
                 &result_type, result, "comparisons");
    FOR_EACH (const Comparison, comparison, result->comparisons) {
        key = sql_value(store, "SELECT min(key) FROM comparison WHERE run = ? AND key > ?",
                        INTEGER(run), INTEGER(key));
        rewrite_comparison(store, comparison, key);
    }
}

bool store_begin(Store *store, GError **error)
{
    g_hash_table_remove_all(store->keys);
    sql_script(store, WRITE_CACHE "; BEGIN IMMEDIATE");
    sql_script(store, "CREATE TEMP TABLE IF NOT EXISTS correction (series, visit, value,"
                      " PRIMARY KEY (series, visit, value)) WITHOUT ROWID; DELETE FROM correction");
    store->last_old_visit = sql_value(store, "SELECT max(key) FROM visit");
    store->correcting = false;
    return sql_check(store, error);
}

bool store_commit(Store *store, GError **error)
{
    store_reindex(store);
    sql_script(store, "COMMIT");
    return sql_check(store, error);
}
