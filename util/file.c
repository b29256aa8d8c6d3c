#include "util/file.h"

#include "util/list.h"
#include "util/outputs.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

void descriptor_close(Descriptor *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

bool descriptor_write(Descriptor fd, const void *bytes, size_t length)
{
    for (size_t done = 0; done < length;) {
        ssize_t count = write(fd, (const char *)bytes + done, length - done);
        if (count < 0 && errno != EINTR)
            return false;
        done += MAX(count, 0);
    }
    return true;
}

bool descriptors_wait(struct pollfd *waits, size_t count, double seconds)
{
    return poll(waits, count, (int)fmin(fmax(ceil(seconds * 1000), 0), G_MAXINT)) > 0;
}

GString *file_read(const char *path, size_t limit, GError **error)
{
    if (!outputs_note_read(path, error))
        return NULL;
    g_auto(Descriptor) fd =
        g_str_equal(path, "-") ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    g_autoptr(GString) bytes = g_string_new(NULL);
    char block[1 << 16];
    ssize_t count = -1;
    while (fd >= 0 && (count = read(fd, block, sizeof block)) > 0) {
        if (bytes->len + count > limit) {
            g_autofree char *size = g_format_size_full(limit, G_FORMAT_SIZE_IEC_UNITS);
            fail(error, "%s is larger than the limit of %s", path, size);
            return NULL;
        }
        g_string_append_len(bytes, block, count);
    }
    if (count < 0) {
        fail_errno(error, "cannot read %s", path);
        return NULL;
    }
    return g_steal_pointer(&bytes);
}

static bool fail_to_write(const Draft *draft, GError **error)
{
    return fail_errno(error, "cannot write %s",
                      g_str_equal(draft->path, "-") ? "standard output" : draft->path);
}

bool draft_open(Draft *draft, const char *path, GError **error)
{
    struct stat status;
    *draft = (Draft){path, -1};
    if (!outputs_allow(path, error))
        return false;
    if (g_str_equal(path, "-")) {
        draft->file = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    } else if (lstat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        draft->file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    } else {
        g_autofree char *parent = g_path_get_dirname(path);
        if (!folder_make(parent, error))
            return false;
        draft->partial = g_strconcat(path, ".XXXXXX", NULL);
        draft->file = g_mkstemp_full(draft->partial, O_WRONLY | O_CLOEXEC, 0666);
    }
    return draft->file >= 0 || fail_to_write(draft, error);
}

bool draft_write(Draft *draft, const char *bytes, size_t length, GError **error)
{
    return descriptor_write(draft->file, bytes, length) || fail_to_write(draft, error);
}

bool draft_finish(Draft *draft, GError **error)
{
    if (draft->partial && (fsync(draft->file) != 0 || rename(draft->partial, draft->path) != 0))
        return fail_to_write(draft, error);
    descriptor_close(&draft->file);
    return true;
}

void draft_clear(Draft *draft)
{
    if (draft->partial && draft->file >= 0)
        unlink(draft->partial);
    if (draft->path)
        descriptor_close(&draft->file);
    g_free(draft->partial);
}

bool file_write(const char *path, const char *bytes, size_t length, GError **error)
{
    g_auto(Draft) draft = {0};
    return draft_open(&draft, path, error) && draft_write(&draft, bytes, length, error) &&
           draft_finish(&draft, error);
}

bool folder_make(const char *path, GError **error)
{
    return g_mkdir_with_parents(path, 0777) == 0 || fail_errno(error, "cannot create %s", path);
}

const char *path_below(const char *folder, const char *path)
{
    size_t length = g_str_equal(folder, "/") ? 0 : strlen(folder);
    if (strncmp(path, folder, length) != 0 || (path[length] && path[length] != '/'))
        return NULL;
    return path + length + (path[length] == '/');
}

char *path_resolve_folders(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path), *name = g_path_get_basename(path);
    g_autofree char *real = realpath(folder, NULL);
    if (!real && !g_str_equal(folder, path))
        real = path_resolve_folders(folder);
    return real ? g_canonicalize_filename(name, real) : g_strdup(path);
}

void file_await_tick(void)
{
    struct timespec tick;
    clock_getres(CLOCK_REALTIME_COARSE, &tick);
    g_usleep(2 * file_nanoseconds(tick) / 1000);
}

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

bool file_walk(const char *root, FileVisitor *visit, void *data, GError **error)
{
    g_autoptr(FTS) walk =
        fts_open((char *[]){(char *)root, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, by_name);
    if (!walk)
        return fail_errno(error, "cannot read %s", root);
    for (FTSENT *entry; (entry = fts_read(walk));) {
        if (entry->fts_errno)
            return fail(error, "cannot read %s: %s", entry->fts_path, g_strerror(entry->fts_errno));
        if (S_ISDIR(entry->fts_statp->st_mode))
            continue;
        const char *tail = entry->fts_path + strlen(root);
        if (!visit(entry->fts_path, tail + strspn(tail, "/"), entry->fts_statp, data, error))
            return false;
    }
    return true;
}

static void glob_below(const char *root, const char *pattern, GPtrArray *paths)
{
    g_autoptr(GString) full = g_string_new(NULL);
    for (const char *c = root; *c; c++)
        g_string_append_printf(full, "%s%c", strchr("*?[]{}\\", *c) ? "\\" : "", *c);
    g_string_append_printf(full, "/%s", pattern);

    glob_t found = {0};
    glob(full->str, GLOB_BRACE, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        g_ptr_array_add(paths, g_strdup(found.gl_pathv[i]));
    globfree(&found);
}

static void glob_deep(const char *root, const char *pattern, GPtrArray *paths)
{
    const char *deep = strstr(pattern, "**/");
    if (!deep || (deep > pattern && deep[-1] != '/')) {
        glob_below(root, pattern, paths);
        return;
    }
    g_autofree char *shallow = g_strdup_printf("%.*s%s", (int)(deep - pattern), pattern, deep + 3);
    g_autofree char *folders = g_strdup_printf("%.*s*", (int)(deep - pattern), pattern);
    g_autoptr(GPtrArray) below = g_ptr_array_new_with_free_func(g_free);
    glob_deep(root, shallow, paths);
    glob_below(root, folders, below);
    FOR_EACH (const char, folder, below) {
        struct stat status;
        if (lstat(folder, &status) == 0 && S_ISDIR(status.st_mode))
            glob_deep(folder, deep, paths);
    }
}

GStrv file_glob(const char *root, const char *pattern)
{
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func(g_free);
    glob_deep(root, pattern, found);
    g_ptr_array_sort(found, list_by_text);
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    FOR_EACH (const char, path, found)
        g_strv_builder_add(paths, path + strlen(root) + 1);
    return g_strv_builder_end(paths);
}
