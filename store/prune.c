#include "store/sql.h"

#define OLD_PAIRS                                                                                  \
    "FROM pair WHERE outcome IN (SELECT outcome.key FROM run"                                      \
    " JOIN comparison c ON c.run = run.key JOIN outcome ON comparison = c.key WHERE time < ?)"

bool store_prune(Store *store, gint64 time, bool dry_run, gint64 *samples, GError **error)
{
    sql_script(store, dry_run ? "BEGIN" : "BEGIN IMMEDIATE");
    *samples = sql_value(store, "SELECT count(base) + count(head) " OLD_PAIRS, INTEGER(time));
    bool dropped = !dry_run && sql_run(store, "DELETE " OLD_PAIRS, INTEGER(time));
    sql_script(store, "COMMIT");
    if (dropped)
        sql_script(store, "VACUUM");
    return sql_check(store, error);
}
