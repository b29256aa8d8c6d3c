#include "runner/workspace/tools.h"

#include "runner/artifacts/digest.h"
#include "runner/process/process.h"
#include "util/file.h"
#include "util/list.h"
#include "util/text.h"

#include <stdint.h>
#include <stdlib.h>

/* Without the time of change, so that unpacking the same programs again changes nothing. */
static char *stamp_programs(const char *folder)
{
    Digest sum = {0};
    g_autoptr(GDir) names = g_dir_open(folder, 0, NULL);
    for (const char *name; names && (name = g_dir_read_name(names));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        struct stat status;
        if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_mode & S_IXUSR)
            digest_add(&sum, digest_text(name, status.st_size ^ file_nanoseconds(status.st_mtim)));
    }
    return digest_hex(sum);
}

static char *stamp(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || S_ISDIR(status.st_mode))
        return stamp_programs(path);
    g_autofree char *real = realpath(path, NULL);
    return g_strdup_printf("%jx %jx %s", (uintmax_t)status.st_size,
                           (uintmax_t)file_nanoseconds(status.st_ctim), real ? real : "");
}

static void note(Facts *tools, const char *path)
{
    g_autofree char *now = stamp(path);
    facts_set(tools, path, now);
}

/* A file that changed during the build is a special case. If it was an argument, it is the build's
 * output and no tool. If it was a program or a library, the build may have used both versions, so
 * it gets a stamp that never matches. */
static void note_use(Facts *tools, const SideDir *dir, const Use *use, gint64 began)
{
    struct stat status;
    if (use->kind == USE_OUTPUT || path_below(dir->folder, use->real) ||
        process_is_helper(use->real) ||
        text_matches((char *[]){"/proc/*", "/sys/*", "/dev/std*", "/dev/fd/*", NULL}, use->path) ||
        stat(use->real, &status) != 0 || !S_ISREG(status.st_mode))
        return;
    const char *path = path_below(dir->folder, use->path) ? use->real : use->path;
    if (file_nanoseconds(status.st_ctim) / 1000 <= began)
        note(tools, path);
    else if (use->kind != USE_INPUT)
        facts_set(tools, path, "changed during the build");
}

void tools_note(Facts *tools, const SideDir *dir, const GPtrArray *uses, gint64 began)
{
    g_auto(GStrv) env = side_dir_environment(dir);
    const char *search = g_environ_getenv(env, "PATH");
    g_auto(GStrv) folders = g_strsplit(search ? search : "", ":", -1);
    FOR_EACH (const Use, use, uses)
        note_use(tools, dir, use, began);
    FOR_EACH_TEXT (folder, folders) {
        if (g_path_is_absolute(folder) && !path_below(dir->folder, folder))
            note(tools, folder);
    }
}

bool tools_are_hidden(const GPtrArray *uses)
{
    static char *const engines[] = {"*/docker", "*/podman", "*/nerdctl", "*/buildah", NULL};
    FOR_EACH (const Use, use, uses) {
        if (use->kind == USE_PROGRAM && text_matches(engines, use->path))
            return true;
    }
    return false;
}

const char *tools_find_changed(const Facts *tools)
{
    FOR_EACH (const Fact, tool, tools) {
        g_autofree char *now = stamp(tool->name);
        if (!g_str_equal(now, tool->value))
            return tool->name;
    }
    return NULL;
}
