#include "store/sql.h"

#include "util/file.h"

bool store_backup(Store *store, const char *path, GError **error)
{
    /* An absolute path is never taken for a URI or for standard output. */
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    struct stat status;
    if (lstat(absolute, &status) == 0)
        return fail(error, "%s exists already, and a backup never replaces a file", path);
    g_auto(Draft) draft = {0};
    if (!draft_open(&draft, absolute, error))
        return false;
    sql_run(store, "VACUUM INTO ?", TEXT(draft.partial));
    return sql_check(store, error) ? draft_finish(&draft, error)
                                   : fail_within(error, "cannot back up to %s: ", path);
}
