#include "runner/workspace/side_archive.h"

#include "runner/process/cancel.h"
#include "runner/workspace/side_archive_format.h"
#include "util/file.h"

#include <fcntl.h>
#include <unistd.h>
#include <zstd.h>

#define MOST_THREADS 8

struct ArchiveWriter {
    char *path;
    Descriptor file;
    ZSTD_CCtx *zstd;
    char plain[ARCHIVE_BLOCK], compressed[ARCHIVE_BLOCK];
};

void archive_writer_free(ArchiveWriter *writer)
{
    ZSTD_freeCCtx(writer->zstd);
    g_free(writer->path);
    g_free(writer);
}

static bool put(ArchiveWriter *writer, const void *bytes, size_t length, ZSTD_EndDirective end,
                GError **error)
{
    ZSTD_inBuffer in = {bytes, length};
    size_t unflushed;
    do {
        ZSTD_outBuffer out = {writer->compressed, ARCHIVE_BLOCK};
        unflushed = ZSTD_compressStream2(writer->zstd, &out, &in, end);
        if (ZSTD_isError(unflushed))
            return fail(error, "cannot write %s: %s", writer->path, ZSTD_getErrorName(unflushed));
        if (!descriptor_write(writer->file, out.dst, out.pos))
            return fail_errno(error, "cannot write %s", writer->path);
    } while (in.pos < in.size || (end == ZSTD_e_end && unflushed));
    return cancel_check(error);
}

/* With `text`, that is the entry's content. */
static bool put_entry(ArchiveWriter *writer, EntryHeader header, const char *path, const char *text,
                      GError **error)
{
    header.path_length = strlen(path);
    header.size = text ? strlen(text) : header.size;
    return put(writer, &header, sizeof header, ZSTD_e_continue, error) &&
           put(writer, path, header.path_length, ZSTD_e_continue, error) &&
           (!text || put(writer, text, header.size, ZSTD_e_continue, error));
}

static bool end_frame(ArchiveWriter *writer, GError **error)
{
    return put(writer, &(EntryHeader){ENTRY_END}, sizeof(EntryHeader), ZSTD_e_end, error);
}

ArchiveWriter *archive_create(Descriptor file, const char *path, const char *label, GError **error)
{
    g_autoptr(ArchiveWriter) writer = g_new(ArchiveWriter, 1);
    writer->path = g_strdup(path);
    writer->file = file;
    writer->zstd = ZSTD_createCCtx();
    ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_compressionLevel, 1);
    ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_checksumFlag, 1);
    ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_nbWorkers,
                           (int)MIN(g_get_num_processors(), MOST_THREADS));
    bool begun = (descriptor_write(writer->file, SIDE_ARCHIVE_MAGIC, strlen(SIDE_ARCHIVE_MAGIC)) ||
                  fail_errno(error, "cannot write %s", path)) &&
                 put_entry(writer, (EntryHeader){ENTRY_LABEL}, "", label, error) &&
                 end_frame(writer, error);
    return begun ? g_steal_pointer(&writer) : NULL;
}

static bool put_content(ArchiveWriter *writer, const char *path, guint64 size, GError **error)
{
    g_auto(Descriptor) file = open(path, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
    if (file < 0)
        return fail_errno(error, "cannot read %s", path);
    fcntl(file, F_SETFL, O_NOATIME); /* access times tell what the build has read */
    for (ssize_t count = 0; size > 0; size -= count) {
        if ((count = read(file, writer->plain, MIN(size, ARCHIVE_BLOCK))) <= 0)
            return fail(error, "cannot read all of %s", path);
        if (!put(writer, writer->plain, count, ZSTD_e_continue, error))
            return false;
    }
    return true;
}

/* `first_names` has the path under which each inode with several was stored. */
static bool add_entry(ArchiveWriter *writer, const FTSENT *entry, const char *path,
                      GHashTable *first_names, GError **error)
{
    const struct stat *status = entry->fts_statp;
    EntryHeader header = {.mode = status->st_mode & ACCESSPERMS,
                          .accessed = file_nanoseconds(status->st_atim),
                          .modified = file_nanoseconds(status->st_mtim)};
    void *inode = GSIZE_TO_POINTER(status->st_ino);
    g_autofree char *target = NULL;
    if (S_ISDIR(status->st_mode)) {
        header.kind = ENTRY_FOLDER;
    } else if (S_ISLNK(status->st_mode)) {
        header.kind = ENTRY_SYMLINK;
        if (!(target = g_file_read_link(entry->fts_path, error)))
            return false;
    } else if (!S_ISREG(status->st_mode)) {
        return true; /* a socket or pipe, which ended with the build */
    } else if ((target = g_strdup(g_hash_table_lookup(first_names, inode)))) {
        header.kind = ENTRY_HARD_LINK;
    } else {
        header.kind = ENTRY_FILE;
        header.size = status->st_size;
        if (status->st_nlink > 1)
            g_hash_table_insert(first_names, inode, g_strdup(path));
    }
    return put_entry(writer, header, path, target, error) &&
           (header.kind != ENTRY_FILE || put_content(writer, entry->fts_path, header.size, error));
}

bool archive_add(ArchiveWriter *writer, const char *folder, ArchiveFilter filter, GError **error)
{
    g_autoptr(GHashTable) first_names = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(FTS) walk =
        fts_open((char *[]){(char *)folder, NULL}, FTS_PHYSICAL | FTS_NOCHDIR | FTS_XDEV, NULL);
    if (!walk)
        return fail_errno(error, "cannot read %s", folder);
    for (FTSENT *entry; (entry = fts_read(walk));) {
        const char *path = path_below(folder, entry->fts_path);
        if (entry->fts_errno)
            return fail(error, "cannot read %s: %s", entry->fts_path, g_strerror(entry->fts_errno));
        if (!*path || entry->fts_info == FTS_DP)
            continue;
        if (filter.skips && filter.skips(path, filter.data))
            fts_set(walk, entry, FTS_SKIP);
        else if (!add_entry(writer, entry, path, first_names, error))
            return false;
    }
    return end_frame(writer, error);
}
