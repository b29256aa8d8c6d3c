/* What depends on the whole history, and is worked out when it is written so that no reader has
 * to: each commit's position, and each series' project and present name. */
#include "store/history_write.h"

#include "gate/model/aliases.h"
#include "store/projects.h"
#include "util/list.h"

/* What must come before a commit: its parents or, where those were never seen, the base that it was
 * compared with. Only bad input has cycles, which are cut where they close. */
static const char *const earlier_commits =
    "SELECT child, key FROM parent JOIN revision USING (id)"
    " UNION ALL SELECT head.key, base.key FROM comparison"
    "  JOIN revision base ON base.id = base_commit JOIN revision head ON head.id = head_commit"
    "  WHERE base.time <= head.time AND NOT EXISTS"
    "   (SELECT 1 FROM parent JOIN revision USING (id) WHERE child = head.key)";

typedef struct {
    GSList *earlier; /* of Node: those not yet looked at */
    gint64 position;
    bool seen;
} Node;

/* Numbers a commit after its ancestors. A history is too deep for the call stack. */
static void place(Node *start, gint64 *last_position)
{
    GSList *stack = start->seen ? NULL : g_slist_prepend(NULL, start);
    start->seen = true;
    while (stack) {
        Node *node = stack->data;
        if (!node->earlier) {
            node->position = ++*last_position;
            stack = g_slist_delete_link(stack, stack);
            continue;
        }
        Node *earlier = node->earlier->data;
        node->earlier = g_slist_delete_link(node->earlier, node->earlier);
        if (!earlier->seen)
            stack = g_slist_prepend(stack, earlier);
        earlier->seen = true;
    }
}

static void order_commits(Store *store)
{
    /* Revisions are never deleted, so their keys are dense, and index the nodes. */
    guint64 count = sql_value(store, "SELECT count(*) FROM revision");
    if (sql_value(store, "SELECT 1 FROM revision WHERE key NOT BETWEEN 1 AND ?", INTEGER(count)))
        sql_fail(store, "rows were deleted from its table of commits; " AFTER_DAMAGE);
    g_autofree Node *nodes = g_new0(Node, count + 1);
    FOR_EACH_ROW (row, store, earlier_commits) {
        guint64 child = sqlite3_column_int64(row, 0), earlier = sqlite3_column_int64(row, 1);
        if (child && child <= count)
            nodes[child].earlier = g_slist_append(nodes[child].earlier, &nodes[earlier]);
    }
    gint64 last_position = 0;
    FOR_EACH_ROW (row, store, "SELECT key FROM revision ORDER BY time, key")
        place(&nodes[sqlite3_column_int64(row, 0)], &last_position);
    for (guint64 key = 1; key <= count; key++) {
        sql_run(store, "UPDATE revision SET position = ?2 WHERE key = ?1 AND position IS NOT ?2",
                INTEGER(key), INTEGER(nodes[key].position));
        g_slist_free(nodes[key].earlier);
    }
}

/* Renames are replayed one at a time, oldest first, so that a name follows a chain of them. */
static char *present_name(const GPtrArray *renames, const char *recorded)
{
    char *name = g_strdup(recorded);
    FOR_EACH (const Facts, rename, renames) {
        g_autofree char *old = name;
        name = aliases_rename(rename, old);
    }
    return name;
}

static void apply_aliases(Store *store, const char *project)
{
    g_autoptr(GPtrArray) renames =
        g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    FOR_EACH_ROW (row, store,
                  "SELECT old, new FROM alias JOIN origin ON key = origin WHERE project = ?"
                  " ORDER BY time, alias.rowid",
                  TEXT(project)) {
        Facts *rename = facts_new();
        facts_set(rename, sql_text(row, 0), sql_text(row, 1));
        g_ptr_array_add(renames, rename);
    }
    FOR_EACH_ROW (
        row, store,
        "SELECT series.key, series.name FROM series CROSS JOIN origin ON origin.key = origin"
        " WHERE project = ?1 AND (?2 OR metric != series.name) ORDER BY 1",
        TEXT(project), INTEGER(renames->len)) {
        g_autofree char *name = present_name(renames, sql_text(row, 1));
        sql_run(store, "UPDATE series SET metric = ?2 WHERE key = ?1 AND metric != ?2",
                INTEGER(sqlite3_column_int64(row, 0)), TEXT(name));
    }
}

void store_reindex(Store *store)
{
    order_commits(store);
    projects_resolve(store);
    FOR_EACH_ROW (row, store, "SELECT DISTINCT project FROM origin")
        apply_aliases(store, sql_text(row, 0));
}
