/* Statements, for the store's own files.
 *
 * The first failure sticks: from then on statements do nothing and yield no rows, until sql_check
 * hands the error over. So a function is a plain list of statements, with one check at its end.
 *
 * Each statement is prepared once, and found again by the address of its text, which must therefore
 * be a constant. */
#pragma once

#include "store/store.h"

#include <sqlite3.h>

#define AFTER_DAMAGE "restore a backup, or import the result files into a new database"

struct Store {
    sqlite3 *db;
    char *path;
    StorePatience *patience;
    GHashTable *statements;
    GHashTable *keys;      /* rows that this transaction has looked up, by a text that names them */
    gint64 last_old_visit; /* the highest key when this transaction began */
    bool correcting;       /* it has imported a commit that was imported before */
    GError *error;
};

typedef struct {
    int type; /* SQLITE_INTEGER and so on */
    gint64 integer;
    double real;
    const char *text;
} SqlValue;

/* NULL text, NaN, and 0 given as OPTIONAL are SQL's NULL. */
#define INTEGER(value) ((SqlValue){SQLITE_INTEGER, .integer = (value)})
#define OPTIONAL(value) sql_optional(value)
#define REAL(value) ((SqlValue){SQLITE_FLOAT, .real = (value)})
#define TEXT(value) ((SqlValue){SQLITE_TEXT, .text = (value)})

static inline SqlValue sql_optional(gint64 value)
{
    return (SqlValue){value ? SQLITE_INTEGER : SQLITE_NULL, .integer = value};
}

/* Each takes the store, the statement's text, and a value for each of its parameters. */
#define sql_query(store, ...) sql_bind(store, SQL_CALL(__VA_ARGS__, {0}))
#define sql_run(store, ...) sql_changes(store, sql_query(store, __VA_ARGS__))
#define sql_value(store, ...) sql_first(store, sql_query(store, __VA_ARGS__))
#define SQL_CALL(text, ...) text, ((const SqlValue[]){__VA_ARGS__})

/* Declares `row`, and walks every row. The loop must not be left early. */
#define FOR_EACH_ROW(row, store, ...)                                                              \
    for (sqlite3_stmt *row = sql_query(store, __VA_ARGS__); sql_next(store, row);)

sqlite3_stmt *sql_bind(Store *store, const char *text, const SqlValue *values);
bool sql_next(Store *store, sqlite3_stmt *statement);

/* Runs it to its end, and gives the number of rows that it changed. */
gint64 sql_changes(Store *store, sqlite3_stmt *statement);

/* Runs it to its end, and gives the first column of its first row, or 0. */
gint64 sql_first(Store *store, sqlite3_stmt *statement);

/* Several statements without parameters. */
void sql_script(Store *store, const char *script);

/* NULL for SQL's NULL. The text lasts until the next row. */
const char *sql_text(sqlite3_stmt *row, int column);

/* NaN for SQL's NULL. */
double sql_real(sqlite3_stmt *row, int column);

/* A direction, by its name. */
Better sql_better(sqlite3_stmt *row, int column);

/* Makes the connection's error the store's, unless `code` is SQLITE_OK. */
void sql_note(Store *store, int code);
#define sql_fail(store, ...) ((store)->error ? false : fail(&(store)->error, __VA_ARGS__))

/* Hands over the failure, if there was one, and rolls back what it interrupted. */
bool sql_check(Store *store, GError **error);
