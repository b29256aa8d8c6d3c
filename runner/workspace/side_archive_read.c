/* Nothing in an archive is trusted. A path must stay below the folder by its spelling, and
 * util/own.h follows no symbolic link that an earlier entry made. */
#include "runner/workspace/side_archive.h"

#include "runner/artifacts/extent.h"
#include "runner/process/cancel.h"
#include "runner/workspace/side_archive_format.h"
#include "util/own.h"

#include <limits.h>
#include <zstd.h>

#define LONGEST_LABEL (256 * MEBIBYTE)
#define NANOSECONDS 1000000000

struct ArchiveReader {
    char *path, *label;
    GMappedFile *file;
    ZSTD_inBuffer in;
    ZSTD_DCtx *zstd;
    bool frame_ended; /* and its checksum is right */
    char plain[ARCHIVE_BLOCK];
};

typedef struct {
    EntryHeader header;
    char *path; /* absolute */
} Entry;

static void entry_free(void *entry)
{
    g_free(((Entry *)entry)->path);
    g_free(entry);
}

void archive_reader_free(ArchiveReader *reader)
{
    g_clear_pointer(&reader->file, g_mapped_file_unref);
    ZSTD_freeDCtx(reader->zstd);
    g_free(reader->label);
    g_free(reader->path);
    g_free(reader);
}

static bool fail_damaged(const ArchiveReader *reader, const char *how, GError **error)
{
    return fail(error, "%s is damaged: %s", reader->path, how);
}

static bool decompress(ArchiveReader *reader, ZSTD_outBuffer *out, GError **error)
{
    size_t before = reader->in.pos + out->pos;
    size_t status = ZSTD_decompressStream(reader->zstd, out, &reader->in);
    reader->frame_ended = status == 0;
    if (ZSTD_isError(status))
        return fail_damaged(reader, ZSTD_getErrorName(status), error);
    return reader->frame_ended || reader->in.pos + out->pos > before ||
           fail_damaged(reader, "it ends too soon", error);
}

static bool take(ArchiveReader *reader, void *bytes, size_t length, GError **error)
{
    for (ZSTD_outBuffer out = {bytes, length}; out.pos < length;) {
        if (!decompress(reader, &out, error))
            return false;
    }
    return cancel_check(error);
}

static char *take_text(ArchiveReader *reader, guint64 length, size_t limit, GError **error)
{
    if (length > limit)
        return fail_damaged(reader, "a text in it is too long", error), NULL;
    g_autofree char *text = g_malloc0(length + 1);
    return take(reader, text, length, error) ? g_steal_pointer(&text) : NULL;
}

static bool end_frame(ArchiveReader *reader, GError **error)
{
    while (!reader->frame_ended) {
        if (!decompress(reader, &(ZSTD_outBuffer){reader->plain}, error))
            return false;
    }
    return true;
}

ArchiveReader *archive_open(const char *path, GError **error)
{
    g_autoptr(ArchiveReader) reader = g_new0(ArchiveReader, 1);
    reader->path = g_strdup(path);
    reader->zstd = ZSTD_createDCtx();
    struct stat status;
    if (stat(path, &status) != 0)
        return fail_errno(error, "cannot read %s", path), NULL;
    Extent bytes = {""};
    if (S_ISREG(status.st_mode) && !(reader->file = extent_map(path, &bytes, error)))
        return NULL;
    if (!extent_starts_with(bytes, SIDE_ARCHIVE_MAGIC))
        return fail(error, "%s is not a file that `noisegate build` wrote", path), NULL;
    reader->in = (ZSTD_inBuffer){bytes.data, bytes.size, strlen(SIDE_ARCHIVE_MAGIC)};
    EntryHeader header;
    bool opened = take(reader, &header, sizeof header, error) &&
                  (reader->label = take_text(reader, header.size, LONGEST_LABEL, error)) &&
                  take(reader, &header, sizeof header, error) && end_frame(reader, error);
    return opened ? g_steal_pointer(&reader) : NULL;
}

const char *archive_label(const ArchiveReader *reader)
{
    return reader->label;
}

static char *take_path(ArchiveReader *reader, guint64 length, const char *folder, GError **error)
{
    g_autofree char *relative = take_text(reader, length, PATH_MAX, error);
    g_autofree char *path = relative ? g_canonicalize_filename(relative, folder) : NULL;
    const char *below = path ? path_below(folder, path) : NULL;
    if (path && !(below && *below))
        return fail_damaged(reader, "a path in it leads out of its folder", error), NULL;
    return g_steal_pointer(&path);
}

/* With -1 for `file`, the bytes are passed over. */
static bool pour(ArchiveReader *reader, const Entry *entry, Descriptor file, GError **error)
{
    for (guint64 left = entry->header.size, count; left > 0; left -= count) {
        count = MIN(left, ARCHIVE_BLOCK);
        if (!take(reader, reader->plain, count, error))
            return false;
        if (file >= 0 && !descriptor_write(file, reader->plain, count))
            return fail_errno(error, "cannot write %s", entry->path);
    }
    return true;
}

static struct timespec to_time(gint64 nanoseconds)
{
    nanoseconds = MAX(nanoseconds, 0);
    return (struct timespec){nanoseconds / NANOSECONDS, nanoseconds % NANOSECONDS};
}

static bool set_times(const Entry *entry, GError **error)
{
    return own_set_times(entry->path, to_time(entry->header.accessed),
                         to_time(entry->header.modified), error);
}

static bool make_file(ArchiveReader *reader, const Entry *entry, GError **error)
{
    g_auto(Descriptor) file = own_create(entry->path, S_IRUSR | S_IWUSR, error);
    return file >= 0 && pour(reader, entry, file, error) &&
           (fchmod(file, entry->header.mode & ACCESSPERMS) == 0 ||
            fail_errno(error, "cannot write %s", entry->path)) &&
           set_times(entry, error);
}

static bool make(ArchiveReader *reader, const Entry *entry, const char *folder, GError **error)
{
    g_autofree char *target = NULL;
    switch (entry->header.kind) {
    case ENTRY_FOLDER:
        return own_folder(entry->path, error);
    case ENTRY_FILE:
        return make_file(reader, entry, error);
    case ENTRY_SYMLINK:
        return (target = take_text(reader, entry->header.size, PATH_MAX, error)) &&
               own_remove(entry->path, error) && own_symlink(target, entry->path, error) &&
               set_times(entry, error);
    case ENTRY_HARD_LINK:
        return (target = take_path(reader, entry->header.size, folder, error)) &&
               own_remove(entry->path, error) && own_link(target, entry->path, error);
    default:
        return fail_damaged(reader, "an entry is of no known kind", error);
    }
}

static bool is_there(const Entry *entry)
{
    struct stat status;
    return lstat(entry->path, &status) == 0 &&
           ((entry->header.kind == ENTRY_FOLDER && S_ISDIR(status.st_mode)) ||
            (entry->header.kind == ENTRY_SYMLINK && S_ISLNK(status.st_mode)));
}

/* Last, and the deepest first: filling a folder moves its time, and it may be read-only. */
static bool finish_folders(const GPtrArray *folders, GError **error)
{
    for (guint i = folders->len; i-- > 0;) {
        const Entry *entry = folders->pdata[i];
        if (!set_times(entry, error) ||
            !own_set_folder_mode(entry->path, entry->header.mode & ACCESSPERMS, error))
            return false;
    }
    return true;
}

bool archive_extract(ArchiveReader *reader, const char *folder, ArchiveFilter filter,
                     GError **error)
{
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(entry_free);
    g_autofree char *skipped = NULL;
    for (Entry entry; take(reader, &entry.header, sizeof entry.header, error);) {
        if (entry.header.kind == ENTRY_END)
            return end_frame(reader, error) && finish_folders(folders, error);
        g_autofree char *path = entry.path =
            take_path(reader, entry.header.path_length, folder, error);
        if (!path)
            return false;
        bool skip = skipped && path_below(skipped, path);
        if (!skip && filter.skips && (skip = filter.skips(path_below(folder, path), filter.data))) {
            g_free(skipped);
            skipped = g_strdup(path);
        }
        skip = skip || is_there(&entry);
        if (skip ? !pour(reader, &entry, -1, error) : !make(reader, &entry, folder, error))
            return false;
        if (!skip && entry.header.kind == ENTRY_FOLDER)
            g_ptr_array_add(
                folders, g_memdup2(&(Entry){entry.header, g_steal_pointer(&path)}, sizeof entry));
    }
    return false;
}
