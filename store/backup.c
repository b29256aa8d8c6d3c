#include "store/sql.h"

#include "util/file.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

bool store_backup(Store *store, const char *path, GError **error)
{
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        return fail(error, "%s exists already, and a backup never replaces a file", path);
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    g_autofree char *folder = g_path_get_dirname(absolute);
    g_autofree char *partial = g_strconcat(absolute, ".XXXXXX", NULL);
    if (!folder_make(folder, error))
        return false;
    g_auto(Descriptor) fd = g_mkstemp_full(partial, O_WRONLY | O_CLOEXEC, 0666);
    if (fd < 0)
        return fail_errno(error, "cannot write %s", path);

    sql_run(store, "VACUUM INTO ?", TEXT(partial));
    bool copied = sql_check(store, error) || fail_within(error, "cannot back up to %s: ", path);
    if (copied && (fsync(fd) != 0 || rename(partial, absolute) != 0))
        copied = fail_errno(error, "cannot write %s", path);
    if (!copied)
        unlink(partial);
    return copied;
}
