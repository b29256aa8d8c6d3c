/* A rebase gives many commits the same second, so only their parents can order them. Where just
 * some of them were measured, those in between are added from the clone to complete the chain. */
#include "store/batch.h"
#include "store/history_write.h"
#include "util/list.h"

/* The commits to look up, each with a time. Of the commits that share their second with another,
 * these are the ones whose parents are unknown, and the parents that are not stored themselves.
 * Abbreviated ids are left out. */
static const char *const loose_ends =
    "WITH tied AS (SELECT key, id, time FROM revision"
    "  WHERE time IN (SELECT time FROM revision GROUP BY time HAVING count(*) > 1))"
    " SELECT coalesce(parent.id, tied.id) AS wanted, min(time)"
    " FROM tied LEFT JOIN parent ON child = key"
    " WHERE length(wanted) = 40 AND (child IS NULL OR wanted NOT IN (SELECT id FROM revision))"
    " GROUP BY wanted";

static bool is_known(Store *store, const char *commit)
{
    return sql_value(store, "SELECT 1 FROM revision WHERE id = ?", TEXT(commit));
}

/* Adds a commit, and its ancestors back to a known one or an earlier second. */
static void follow(Store *store, const Revision *start, CommitLookup *look_up, void *data)
{
    g_autoptr(GPtrArray) pending = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(pending, g_strdup(start->commit));
    while (pending->len > 0 && !store->error) {
        g_autofree char *commit = g_ptr_array_steal_index(pending, pending->len - 1);
        Revision *found = record_new(&revision_type);
        if (look_up(commit, found, data) &&
            (found->time >= start->time || is_known(store, commit))) {
            store_add_commit(store, found, true);
            FOR_EACH_TEXT (parent, found->parents) {
                if (!is_known(store, parent))
                    g_ptr_array_add(pending, g_strdup(parent));
            }
        }
        record_free(found);
    }
}

void store_link_commits(Store *store, CommitLookup *look_up, void *data)
{
    g_autoptr(GPtrArray) ends = record_list_new();
    FOR_EACH_ROW (row, store, loose_ends) {
        Revision *end = record_append(ends, &revision_type);
        end->commit = g_strdup(sql_text(row, 0));
        end->time = sqlite3_column_int64(row, 1);
    }
    FOR_EACH (const Revision, end, ends)
        follow(store, end, look_up, data);
}
