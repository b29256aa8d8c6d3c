#include "store/history.h"
#include "store/sql.h"
#include "util/list.h"

#define SERIES_NAMED                                                                               \
    "SELECT series.key FROM series JOIN origin ON origin.key = origin"                             \
    " WHERE metric = ?1 AND contains(machine, ?2) AND is_project(project, ?3)"
#define ITS_READINGS                                                                               \
    "FROM reading WHERE series IN (" SERIES_NAMED ") AND (?4 IS NULL OR visit IN"                  \
    " (SELECT visit.key FROM revision JOIN visit ON revision = revision.key WHERE position = ?4))"
#define NAMED(id, filter, position)                                                                \
    TEXT(id), TEXT((filter)->machine), TEXT((filter)->project), OPTIONAL(position)

bool store_forget(Store *store, const SeriesFilter *filter, gint64 position, bool dry_run,
                  Forgotten *forgotten, GError **error)
{
    *forgotten = (Forgotten){0};
    sql_script(store, dry_run ? "BEGIN" : "BEGIN IMMEDIATE");
    g_autoptr(GPtrArray) ids = store_metric_ids(store, filter->globs);
    FOR_EACH (const char, id, ids) {
        FOR_EACH_ROW (row, store, "SELECT count(DISTINCT series), count(*) " ITS_READINGS,
                      NAMED(id, filter, position)) {
            forgotten->series += sqlite3_column_int64(row, 0);
            forgotten->values += sqlite3_column_int64(row, 1);
        }
        if (dry_run)
            continue;
        sql_run(store, "DELETE " ITS_READINGS, NAMED(id, filter, position));
        sql_run(store,
                "DELETE FROM series WHERE metric = ?"
                " AND NOT EXISTS (SELECT 1 FROM reading WHERE series = series.key)",
                TEXT(id));
    }
    sql_script(store, "COMMIT");
    return sql_check(store, error);
}
