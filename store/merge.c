/* Another noisegate database, added to this one. It is trusted no more than a result file is. */
#include "store/import.h"

#include "store/history_write.h"
#include "store/result_file.h"
#include "store/runs.h"
#include "util/list.h"

static bool merge_runs(Import *import, Store *other, GError **error)
{
    g_autoptr(GPtrArray) ids = store_run_ids(other);
    FOR_EACH (const char, id, ids) {
        g_autoptr(Result) result = store_load(other, id, error);
        if (!result || !result_check(result, error) || !import_run(import, result, error))
            return false;
    }
    return sql_check(other, error);
}

static bool merge_value(Import *import, sqlite3_stmt *row, GError **error)
{
    Revision revision = {(char *)sql_text(row, 0), .time = sqlite3_column_int64(row, 1)};
    Observation observation = {&revision,
                               .branch = sql_text(row, 2),
                               .project = sql_text(row, 3),
                               .project_url = sql_text(row, 4),
                               .id = sql_text(row, 5),
                               .unit = sql_text(row, 6),
                               .machine = sql_text(row, 7),
                               .timer = sql_text(row, 8),
                               .gate = sql_text(row, 9),
                               .better = sql_better(row, 10),
                               .value = sql_real(row, 11)};
    return import_observation(import, observation, error);
}

static bool merge_values(Import *import, Store *other, GError **error)
{
    bool merged = true;
    FOR_EACH_ROW (row, other,
                  "SELECT r.id, r.time, visit.branch, origin.name, url, series.name, unit, machine,"
                  " timer, gate, better, value"
                  " FROM reading JOIN series ON series.key = series JOIN visit ON visit.key = visit"
                  " JOIN revision r ON r.key = revision JOIN origin ON origin.key = series.origin"
                  " WHERE role = ?",
                  INTEGER(VISIT_IMPORTED))
        merged = merged && merge_value(import, row, error);
    return merged && sql_check(other, error);
}

/* Commits that nothing else orders keep the order that they have there. */
static bool merge_commits(Store *store, Store *other, GError **error)
{
    bool merged = true;
    FOR_EACH_ROW (row, other,
                  "SELECT commit_id, time, subject, coalesce(parents, '') FROM commits"
                  " ORDER BY position") {
        g_auto(GStrv) parents = g_strsplit(sql_text(row, 3), " ", -1);
        Revision revision = {(char *)sql_text(row, 0), parents, sqlite3_column_int64(row, 1),
                             .subject = (char *)sql_text(row, 2)};
        merged = merged && commit_id_check(revision.commit, error);
        store_add_commit(store, &revision, !strv_empty(parents));
    }
    return merged && sql_check(other, error);
}

bool import_database(Import *import, const char *path, GError **error)
{
    g_autoptr(Store) other = store_open(path, STORE_READ, NULL, error);
    if (!other)
        return false;
    Import merging = *import;
    merging.origin = merging.branch = merging.gate = NULL; /* a database says all of them */
    bool merged = merge_commits(import->store, other, error) &&
                  merge_runs(&merging, other, error) && merge_values(&merging, other, error);
    import->runs = merging.runs;
    import->values = merging.values;
    return merged || fail_within(error, "%s: ", path);
}
