#include "runner/workspace/access_times.h"

#include "util/list.h"
#include "util/own.h"

#include <sys/statvfs.h>

static bool may_have_read_one(const SideDir *dir, const char *name)
{
    g_autofree char *path = side_dir_locate(dir, name);
    struct stat status;
    struct statvfs disk;
    return stat(path, &status) == 0 && statvfs(path, &disk) == 0 &&
           (file_nanoseconds(status.st_atim) > file_nanoseconds(status.st_mtim) ||
            disk.f_flag & ST_NOATIME);
}

bool may_have_read(const SideDir *dir, char *const *paths)
{
    FOR_EACH_TEXT (name, paths) {
        if (may_have_read_one(dir, name))
            return true;
    }
    return false;
}

bool forget_reads(const SideDir *dir, char *const *paths, GError **error)
{
    FOR_EACH_TEXT (name, paths) {
        g_autofree char *path = side_dir_locate(dir, name);
        if (may_have_read_one(dir, name) &&
            !own_set_times(path, (struct timespec){0}, TIME_UNCHANGED, error))
            return false;
    }
    return true;
}

void note_reads(SideDir *dir)
{
    g_auto(GStrv) before = g_steal_pointer(&dir->unread);
    g_autoptr(GStrvBuilder) unread = g_strv_builder_new();
    FOR_EACH_TEXT (name, before) {
        if (!may_have_read_one(dir, name))
            g_strv_builder_add(unread, name);
    }
    dir->unread = g_strv_builder_end(unread);
}
