/* Taking logs and secrets out of a database that already holds them. */
#include "gate/model/redact.h"
#include "store/history_write.h"
#include "store/runs.h"
#include "util/list.h"
#include "util/secrets.h"

/* A secret that a config spelled out may have been printed by any run. */
static void note_stored_secrets(Store *store)
{
    FOR_EACH_ROW (row, store,
                  "SELECT DISTINCT variable.key, atom FROM comparison, json_tree(rest) variable"
                  " WHERE path GLOB '*.env' AND type = 'text'")
        secrets_note(sql_text(row, 0), sql_text(row, 1));
}

static bool scrub_runs(Store *store, GError **error)
{
    g_autoptr(GPtrArray) ids = store_run_ids(store);
    FOR_EACH (const char, id, ids) {
        g_autoptr(Result) result = store_load(store, id, error);
        if (!result)
            return false;
        result_scrub(result);
        store_rewrite_run(store, result);
    }
    return true;
}

static void mask_name(sqlite3_context *context, int count G_GNUC_UNUSED, sqlite3_value **values)
{
    const char *name = (const char *)sqlite3_value_text(values[0]);
    sqlite3_result_text(context, name ? secrets_mask_name(name) : NULL, -1, g_free);
}

/* Series whose names differed only in a secret stay apart, by a number. */
static const char *const mask_names =
    "UPDATE origin SET name = masked(name), url = masked(url);"
    "UPDATE revision SET subject = masked(subject);"
    "UPDATE OR REPLACE alias SET old = masked(old), new = masked(new);"
    "UPDATE OR IGNORE series SET name = masked(name);"
    "UPDATE series SET name = replace(masked(name), '***', '***' || key)"
    " WHERE name != masked(name)";

bool store_scrub(Store *store, bool dry_run, gint64 *logs, GError **error)
{
    *logs = sql_value(store, "SELECT count(detail) FROM findings");
    if (dry_run)
        return sql_check(store, error);
    sqlite3_create_function(store->db, "masked", 1, SQLITE_UTF8, NULL, mask_name, NULL, NULL);
    sql_script(store, "PRAGMA secure_delete = ON; BEGIN IMMEDIATE");
    note_stored_secrets(store);
    if (!scrub_runs(store, error))
        return false;
    sql_script(store, mask_names);
    store_reindex(store);

    /* Earlier writes may have left text in free pages, so the file is always written anew. */
    sql_script(store, "COMMIT; VACUUM");
    return sql_check(store, error);
}
