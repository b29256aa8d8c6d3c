#include "store/occasions.h"

#include "gate/history/retirement.h"
#include "store/history_write.h"
#include "store/runs.h"
#include "util/list.h"

/* The visits of one project to commits up to the end of a window. */
#define VISITS_IN_VIEW                                                                             \
    " JOIN revision r ON r.key = visit.revision JOIN origin ON origin.key = visit.origin"          \
    " WHERE project = ?1 AND " ON_BRANCHES                                                         \
    " AND position <= coalesce(?5, position) AND r.time <= coalesce(?6, r.time)"
#define VIEW(series, branches, window)                                                             \
    TEXT((series)->project), BRANCHES(branches), OPTIONAL((window)->last), OPTIONAL((window)->until)

/* Shards count once all of them are there. */
static const char *const occasions_of_setting =
    "SELECT position, min(imported) FROM ("
    " SELECT position, 0 AS imported FROM visit JOIN comparison c ON c.key = visit.comparison"
    "  JOIN run ON run.key = c.run" VISITS_IN_VIEW
    "  AND c.machine = ?7 AND coalesce(run.gate, '') = ?8 AND role = ?9"
    "  AND c.verdict NOT IN ('error', 'identical') AND " RUN_TOOK_ALL
    "  GROUP BY position, json_extract(run.rest, '$.shards')"
    "  HAVING count(DISTINCT json_extract(run.rest, '$.shard'))"
    "   >= coalesce(json_extract(run.rest, '$.shards'), 0)"
    " UNION ALL SELECT position, 1 FROM visit" VISITS_IN_VIEW
    "  AND role = ?10 AND EXISTS (SELECT 1 FROM reading WHERE reading.visit = visit.key"
    "   AND series IN (SELECT key FROM series WHERE machine = ?7 AND gate = ?8)))"
    " GROUP BY position ORDER BY position";

GHashTable *occasions_cache_new(void)
{
    return table_by_text((GDestroyNotify)g_array_unref);
}

static GArray *read_occasions(Store *store, const Branches *branches, const Window *window,
                              const Series *series)
{
    GArray *occasions = g_array_new(FALSE, FALSE, sizeof(Occasion));
    FOR_EACH_ROW (row, store, occasions_of_setting, VIEW(series, branches, window),
                  TEXT(series->machine), TEXT(series->gate), INTEGER(VISIT_HEAD),
                  INTEGER(VISIT_IMPORTED)) {
        Occasion occasion = {sqlite3_column_int64(row, 0), sqlite3_column_int(row, 1)};
        g_array_append_val(occasions, occasion);
    }
    return occasions;
}

/* A run may list a metric and yet give it no point, as after `forget`. A row that has only base's
 * value is of a metric that was removed. */
static bool is_listed_at(Store *store, const Series *series, gint64 position)
{
    bool listed = false;
    FOR_EACH_TEXT (name, series->names)
        listed |= sql_value(
            store,
            "SELECT 1 FROM revision r CROSS JOIN visit ON visit.revision = r.key"
            " CROSS JOIN comparison c ON c.key = visit.comparison JOIN run ON run.key = c.run"
            " CROSS JOIN outcome o ON o.comparison = c.key"
            " WHERE position = ? AND role = ? AND machine = ? AND coalesce(gate, '') = ?"
            "  AND o.id = ? AND unit = ? AND (head NOT NULL OR base IS NULL)"
            "  AND coalesce(json_extract(o.rest, '$.timer'), '') = ?",
            INTEGER(position), INTEGER(VISIT_HEAD), TEXT(series->machine), TEXT(series->gate),
            TEXT(name), TEXT(series->unit), TEXT(series->timer));
    return listed;
}

bool occasions_show_retired(Store *store, GHashTable *cache, const Branches *branches,
                            const Window *window, const Series *series)
{
    g_autofree char *setting =
        g_strjoin("\n", series->project, series->machine, series->gate, NULL);
    if (!g_hash_table_contains(cache, setting))
        g_hash_table_insert(cache, g_strdup(setting),
                            read_occasions(store, branches, window, series));
    const GArray *found = g_hash_table_lookup(cache, setting);
    const Occasion *occasions = (const Occasion *)found->data;
    return series_has_ended(series, occasions, found->len) &&
           !is_listed_at(store, series, occasions[found->len - 1].position);
}
