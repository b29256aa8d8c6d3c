#include "store/sql.h"

#include "util/list.h"

#include <math.h>

static const char *advice(int code)
{
    switch (code) {
    case SQLITE_NOTADB:
        return "; name another file with --db";
    case SQLITE_CORRUPT:
        return "; it is damaged, so " AFTER_DAMAGE;
    case SQLITE_READONLY:
    case SQLITE_CANTOPEN:
        return "; both the file and its folder must be writable, and not read-only";
    case SQLITE_BUSY:
        return "; another process held it for as long as there was time to wait";
    default:
        return "";
    }
}

void sql_note(Store *store, int code)
{
    if (code == SQLITE_OK)
        return;
    int cause = sqlite3_system_errno(store->db);
    if (cause && (code == SQLITE_IOERR || code == SQLITE_CANTOPEN))
        sql_fail(store, "%s (%s)%s", sqlite3_errmsg(store->db), g_strerror(cause), advice(code));
    else
        sql_fail(store, "%s%s", sqlite3_errmsg(store->db), advice(code));
}

static sqlite3_stmt *prepare(Store *store, const char *text)
{
    sqlite3_stmt *statement = g_hash_table_lookup(store->statements, text);
    if (!statement) {
        sql_note(store, sqlite3_prepare_v2(store->db, text, -1, &statement, NULL));
        g_hash_table_insert(store->statements, (char *)text, statement);
    }
    return statement;
}

static int bind(sqlite3_stmt *statement, int place, const SqlValue *value)
{
    switch (value->type) {
    case SQLITE_INTEGER:
        return sqlite3_bind_int64(statement, place, value->integer);
    case SQLITE_FLOAT:
        return sqlite3_bind_double(statement, place, value->real);
    case SQLITE_TEXT:
        return sqlite3_bind_text(statement, place, value->text, -1, SQLITE_TRANSIENT);
    default:
        return sqlite3_bind_null(statement, place);
    }
}

sqlite3_stmt *sql_bind(Store *store, const char *text, const SqlValue *values)
{
    sqlite3_stmt *statement = store->error ? NULL : prepare(store, text);
    for (int i = 0; statement && values[i].type; i++)
        sql_note(store, bind(statement, i + 1, &values[i]));
    return statement;
}

bool sql_next(Store *store, sqlite3_stmt *statement)
{
    int code = store->error ? SQLITE_DONE : sqlite3_step(statement);
    if (code == SQLITE_ROW)
        return true;
    sql_note(store, code == SQLITE_DONE ? SQLITE_OK : code);
    sqlite3_reset(statement);
    return false;
}

gint64 sql_first(Store *store, sqlite3_stmt *statement)
{
    if (!sql_next(store, statement))
        return 0;
    gint64 value = sqlite3_column_int64(statement, 0);
    while (sql_next(store, statement))
        continue;
    return value;
}

gint64 sql_changes(Store *store, sqlite3_stmt *statement)
{
    sql_first(store, statement);
    return store->error ? 0 : sqlite3_changes64(store->db);
}

void sql_script(Store *store, const char *script)
{
    if (!store->error)
        sql_note(store, sqlite3_exec(store->db, script, NULL, NULL, NULL));
}

const char *sql_text(sqlite3_stmt *row, int column)
{
    return (const char *)sqlite3_column_text(row, column);
}

double sql_real(sqlite3_stmt *row, int column)
{
    return sqlite3_column_type(row, column) == SQLITE_NULL ? NAN
                                                           : sqlite3_column_double(row, column);
}

Better sql_better(sqlite3_stmt *row, int column)
{
    int named = strv_find(better_names, sql_text(row, column));
    return named < 0 ? BETTER_UNKNOWN : named;
}

bool sql_check(Store *store, GError **error)
{
    if (!store->error)
        return true;
    if (!sqlite3_get_autocommit(store->db))
        sqlite3_exec(store->db, "ROLLBACK", NULL, NULL, NULL);
    g_propagate_prefixed_error(error, g_steal_pointer(&store->error), "database %s: ", store->path);
    return false;
}
