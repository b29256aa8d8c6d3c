#include "store/projects.h"

static char *project_name(const char *origin)
{
    g_autoptr(GRegex) around =
        g_regex_new("^(file://|[\\w+]+://[^/]*/|[^/:]+:/?)|(\\.git)?/*$", G_REGEX_RAW, 0, NULL);
    return g_regex_replace_literal(around, origin, -1, 0, "", 0, NULL);
}

static void name_project(sqlite3_context *context, int count G_GNUC_UNUSED, sqlite3_value **values)
{
    const char *origin = (const char *)sqlite3_value_text(values[0]);
    sqlite3_result_text(context, project_name(origin ? origin : ""), -1, g_free);
}

static void is_project(sqlite3_context *context, int count G_GNUC_UNUSED, sqlite3_value **values)
{
    const char *project = (const char *)sqlite3_value_text(values[0]);
    const char *text = (const char *)sqlite3_value_text(values[1]);
    g_autofree char *name = text ? project_name(text) : NULL;
    g_autofree char *last = g_path_get_basename(project ? project : "");
    sqlite3_result_int(context,
                       !text || !sqlite3_stricmp(name, project) || !sqlite3_stricmp(name, last));
}

void projects_add_functions(Store *store)
{
    sqlite3_create_function(store->db, "project_name", 1, SQLITE_UTF8, NULL, name_project, NULL,
                            NULL);
    sqlite3_create_function(store->db, "is_project", 2, SQLITE_UTF8, NULL, is_project, NULL, NULL);
}

gint64 projects_add_origin(Store *store, const Origin *origin)
{
    const char *name = origin->project ? origin->project : "";
    gint64 key = sql_value(store, "SELECT key FROM origin WHERE name = ?", TEXT(name));
    if (!key)
        key = sql_value(store,
                        "INSERT INTO origin (name, project) VALUES (?1, project_name(?1))"
                        " RETURNING key",
                        TEXT(name));
    sql_run(store,
            "UPDATE origin SET url = coalesce(?2, url), branch = coalesce(?3, branch)"
            " WHERE key = ?1",
            INTEGER(key), TEXT(origin->project_url), TEXT(origin->default_branch));
    return key;
}

bool projects_is_default_branch(Store *store, gint64 origin, const char *branch)
{
    return !branch ||
           sql_value(store,
                     "SELECT coalesce(?2 = (SELECT branch FROM origin WHERE branch NOT NULL"
                     "   AND project = (SELECT project FROM origin WHERE key = ?1)"
                     "   ORDER BY key DESC),"
                     "  ?2 IN ('main', 'master') OR ?2 IN (SELECT branch FROM origin))",
                     INTEGER(origin), TEXT(branch));
}

/* The origins `mine` and `theirs`, where both have a visit to one commit. */
#define SHARING_A_COMMIT                                                                           \
    " FROM origin mine CROSS JOIN visit a ON a.origin = mine.key"                                  \
    " CROSS JOIN visit b ON b.revision = a.revision CROSS JOIN origin theirs"                      \
    " ON theirs.key = b.origin AND theirs.key != mine.key AND theirs.name != ''"

/* First joins the origins that spell one name, then those that are folders, and last the one that
 * has no name. */
void projects_resolve(Store *store)
{
    sql_run(store, "UPDATE origin SET project = (SELECT project_name(name) FROM origin first"
                   " WHERE project_name(name) = project_name(origin.name) COLLATE NOCASE"
                   " ORDER BY key)");
    if (sql_value(store, "SELECT count(*) FROM origin") < 2)
        return;
    FOR_EACH_ROW (row, store,
                  "SELECT DISTINCT mine.key, theirs.key" SHARING_A_COMMIT
                  " WHERE mine.project GLOB '/*' ORDER BY 1, 2")
        sql_run(store,
                "UPDATE origin SET project = (SELECT project FROM origin WHERE key = ?2)"
                " WHERE project = (SELECT project FROM origin WHERE key = ?1)"
                " AND project GLOB '/*'",
                INTEGER(sqlite3_column_int64(row, 0)), INTEGER(sqlite3_column_int64(row, 1)));
    sql_run(store, "UPDATE origin SET project = coalesce("
                   " (SELECT theirs.project" SHARING_A_COMMIT " WHERE mine.name = ''),"
                   " (SELECT project FROM origin WHERE name != '' ORDER BY key), '')"
                   " WHERE name = ''");
}

Facts *store_projects(Store *store, const char *wanted, GError **error)
{
    g_autoptr(Facts) projects = facts_new();
    FOR_EACH_ROW (row, store,
                  "SELECT project, coalesce(url, '') FROM origin WHERE is_project(project, ?)"
                  " ORDER BY url NOT NULL, key",
                  TEXT(wanted))
        facts_set(projects, sql_text(row, 0), sql_text(row, 1));
    return sql_check(store, error) ? g_steal_pointer(&projects) : NULL;
}
