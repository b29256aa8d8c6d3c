/* Opening the file, and bringing it to the current schema.
 *
 * It keeps SQLite's rollback journal: WAL does not work on a network file system, needs a writable
 * folder even to read, and spreads a database over three files that a CI cache may separate. */
#include "store/history_write.h"
#include "store/projects.h"

#include "util/file.h"
#include "util/list.h"

#define APPLICATION_ID 0x6e736774 /* "nsgt" */

#define PAUSE_MS 20
#define SHORTEST_WAIT_MS 500 /* outlasts an ordinary write, so even a cancelled run is stored */
#define LONGEST_WAIT_MS (10 * 60 * 1000)

/* A larger file would take seconds to check before each write. Damage in it is found when met. */
#define LARGEST_CHECKED (64 * MEBIBYTE)

static const char *const schema_steps[] = {
#include "schema_steps.inc"
};
#define SCHEMA_VERSION ((gint64)G_N_ELEMENTS(schema_steps))

/* The part must not end inside a number that follows a #, so that "#12" is not found in "#120". */
static bool holds(const char *text, const char *part)
{
    const char *hash = strrchr(part, '#');
    bool number = hash && hash[1] && !hash[1 + strspn(hash + 1, G_CSET_DIGITS)];
    for (const char *at = text; (at = strstr(at, part)); at++) {
        if (!number || !g_ascii_isdigit(at[strlen(part)]))
            return true;
    }
    return false;
}

/* contains(text, part), in any case. */
static void contains(sqlite3_context *context, int count G_GNUC_UNUSED, sqlite3_value **values)
{
    const char *text = (const char *)sqlite3_value_text(values[0]);
    const char *part = (const char *)sqlite3_value_text(values[1]);
    g_autofree char *folded_text = g_utf8_casefold(text ? text : "", -1);
    g_autofree char *folded_part = g_utf8_casefold(part ? part : "", -1);
    sqlite3_result_int(context, holds(folded_text, folded_part));
}

static int wait_while_busy(void *data, int pauses)
{
    const Store *store = data;
    int waited = pauses * PAUSE_MS;
    if (waited >= LONGEST_WAIT_MS ||
        (waited >= SHORTEST_WAIT_MS && store->patience && !store->patience()))
        return false;
    g_usleep(PAUSE_MS * G_TIME_SPAN_MILLISECOND);
    return true;
}

static void open_connection(Store *store, const char *path, int flags)
{
    /* A reader too asks for write access, to roll back what a killed writer left. SQLite falls back
     * to reading where it is refused. */
    flags |= SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX;
    sql_note(store, sqlite3_open_v2(path, &store->db, flags, NULL));
    if (store->error)
        return;
    sqlite3_busy_handler(store->db, wait_while_busy, store);
    sqlite3_create_function(store->db, "contains", 2, SQLITE_UTF8, NULL, contains, NULL, NULL);
    projects_add_functions(store);
}

/* 0 for a file that holds nothing yet. Call it in a transaction. */
static gint64 read_version(Store *store)
{
    gint64 application = sql_value(store, "PRAGMA application_id");
    gint64 version = sql_value(store, "PRAGMA user_version");
    bool empty = !application && !version && !sql_value(store, "SELECT 1 FROM sqlite_schema");
    if (!empty && (application != APPLICATION_ID || version < 1))
        sql_fail(store, "not a noisegate database, but another program's; name another with --db");
    else if (version > SCHEMA_VERSION)
        sql_fail(store,
                 "its schema, version %" G_GINT64_FORMAT ", is newer than this noisegate knows "
                 "(%" G_GINT64_FORMAT "); upgrade noisegate",
                 version, SCHEMA_VERSION);
    return store->error ? SCHEMA_VERSION : version;
}

static void check_soundness(Store *store)
{
    gint64 size = sql_value(store, "PRAGMA page_count") * sql_value(store, "PRAGMA page_size");
    if (size <= (gint64)LARGEST_CHECKED &&
        !sql_value(store, "SELECT quick_check = 'ok' FROM pragma_quick_check"))
        sql_fail(store, "it is damaged; " AFTER_DAMAGE);
}

/* Another process may have got there first, so the version is read again under the lock. */
static void migrate(Store *store)
{
    sql_script(store, "BEGIN IMMEDIATE");
    for (gint64 version = read_version(store); version < SCHEMA_VERSION; version++)
        sql_script(store, schema_steps[version]);
    store_reindex(store);
    g_autofree char *stamp = g_strdup_printf(
        "PRAGMA application_id = %d; PRAGMA user_version = %" G_GINT64_FORMAT "; COMMIT",
        APPLICATION_ID, SCHEMA_VERSION);
    sql_script(store, stamp);
}

/* From here on, the store is a copy that SQLite deletes on closing. */
static void switch_to_copy(Store *store)
{
    sqlite3 *original = store->db;
    g_hash_table_remove_all(store->statements);
    open_connection(store, "", SQLITE_OPEN_CREATE);
    sqlite3_backup *copying = sqlite3_backup_init(store->db, "main", original, "main");
    if (copying) {
        int code = sqlite3_backup_step(copying, -1);
        sqlite3_backup_finish(copying);
        sql_note(store, code == SQLITE_DONE ? SQLITE_OK : code);
    } else {
        sql_note(store, sqlite3_errcode(store->db));
    }
    sqlite3_close(original);
}

static void prepare_file(Store *store, StoreAccess access)
{
    sql_script(store, "BEGIN");
    gint64 version = read_version(store);
    if (access >= STORE_UPDATE)
        check_soundness(store);
    sql_script(store, "COMMIT");
    if (version == 0 && access != STORE_WRITE)
        sql_fail(store, "it holds no results yet");
    if (store->error || version == SCHEMA_VERSION || access == STORE_BACKUP)
        return;
    if (access == STORE_READ)
        switch_to_copy(store);
    migrate(store);
}

static void finalize(void *statement)
{
    sqlite3_finalize(statement);
}

Store *store_open(const char *path, StoreAccess access, StorePatience *patience, GError **error)
{
    /* An absolute path is never taken for a URI or for ":memory:". */
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    g_autofree char *folder = g_path_get_dirname(absolute);
    if (access == STORE_WRITE && !folder_make(folder, error))
        return NULL;
    if (access != STORE_WRITE && !g_file_test(absolute, G_FILE_TEST_EXISTS)) {
        fail(error, "no database at %s; `noisegate run` and `noisegate import` make one", path);
        return NULL;
    }

    g_autoptr(Store) store = g_new0(Store, 1);
    store->path = g_strdup(path);
    store->patience = patience;
    store->statements = g_hash_table_new_full(NULL, NULL, NULL, finalize);
    store->keys = table_by_text(NULL);

    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0); /* counting memory takes a lock per allocation */

    open_connection(store, absolute, access == STORE_WRITE ? SQLITE_OPEN_CREATE : 0);
    prepare_file(store, access);
    return sql_check(store, error) ? g_steal_pointer(&store) : NULL;
}

void store_close(Store *store)
{
    g_hash_table_unref(store->statements);
    g_hash_table_unref(store->keys);
    sqlite3_close(store->db);
    g_clear_error(&store->error);
    g_free(store->path);
    g_free(store);
}
