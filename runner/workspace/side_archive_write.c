#include "runner/workspace/side_archive.h"

#include "runner/process/cancel.h"
#include "runner/workspace/side_archive_format.h"
#include "util/own.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#define MOST_THREADS 8

typedef struct archive_entry_linkresolver HardLinks;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HardLinks, archive_entry_linkresolver_free)

struct ArchiveWriter {
    char *path;
    Descriptor file;
    struct archive *archive, *disk;
    guint64 written;
    Checksum checksum;
    char block[ARCHIVE_BLOCK];
};

void side_archive_writer_free(ArchiveWriter *writer)
{
    writer->file = -1; /* or libarchive would pad a file that was cut short to its full size */
    archive_write_free(writer->archive);
    archive_read_free(writer->disk);
    g_free(writer->path);
    g_free(writer);
}

static la_ssize_t write_block(struct archive *archive, void *data, const void *bytes, size_t length)
{
    ArchiveWriter *writer = data;
    digest_add(&writer->checksum.sum, digest_bytes((Extent){bytes, length}, NULL, writer->written));
    writer->written += length;
    if (descriptor_write(writer->file, bytes, length))
        return (la_ssize_t)length;
    archive_set_error(archive, errno, "%s", g_strerror(errno));
    return -1;
}

/* libarchive warns of a name that is not text in the locale, and stores its bytes. */
static bool wrote(const ArchiveWriter *writer, la_ssize_t status, GError **error)
{
    return status >= ARCHIVE_WARN ? cancel_check(error)
                                  : fail(error, "cannot write %s: %s", writer->path,
                                         archive_error_string(writer->archive));
}

static bool add_label(ArchiveWriter *writer, const char *label, GError **error)
{
    g_autoptr(ArchiveEntry) entry = archive_entry_new();
    archive_entry_set_pathname(entry, "label.json");
    archive_entry_set_mode(entry, S_IFREG | S_IRUSR | S_IWUSR);
    archive_entry_set_size(entry, (la_int64_t)strlen(label));
    return wrote(writer, archive_write_header(writer->archive, entry), error) &&
           wrote(writer, archive_write_data(writer->archive, label, strlen(label)), error);
}

ArchiveWriter *side_archive_create(Descriptor file, const char *path, const char *label,
                                   GError **error)
{
    g_autoptr(ArchiveWriter) writer = g_new0(ArchiveWriter, 1);
    struct archive *archive = writer->archive = archive_write_new();
    writer->path = g_strdup(path);
    writer->file = file;
    writer->checksum = (Checksum){CHECKSUM_FRAME};
    writer->disk = archive_read_disk_new();
    archive_read_disk_set_behavior(writer->disk, ARCHIVE_READDISK_NO_ACL |
                                                     ARCHIVE_READDISK_NO_FFLAGS |
                                                     ARCHIVE_READDISK_NO_XATTR);

    g_autofree char *options = g_strdup_printf("hdrcharset=BINARY,compression-level=1,threads=%u",
                                               MIN(g_get_num_processors(), MOST_THREADS));
    archive_write_set_format_pax(archive);
    archive_write_add_filter_zstd(archive);
    archive_write_set_bytes_per_block(archive, ARCHIVE_BLOCK);
    archive_write_set_bytes_in_last_block(archive, 1);
    bool begun =
        (descriptor_write(file, NAME_FRAME, NAME_FRAME_SIZE) ||
         fail_errno(error, "cannot write %s", path)) &&
        wrote(writer, archive_write_set_options(archive, options), error) &&
        wrote(writer, archive_write_open(archive, writer, NULL, write_block, NULL), error) &&
        add_label(writer, label, error);
    return begun ? g_steal_pointer(&writer) : NULL;
}

/* libarchive wants the bytes of holes too, though it stores none. They need not be read. */
static bool add_content(ArchiveWriter *writer, const char *path, Descriptor file, off_t size,
                        GError **error)
{
    static char zeros[ARCHIVE_BLOCK];
    for (off_t at = 0, count; at < size; at += count) {
        count = MIN(size - at, ARCHIVE_BLOCK);
        off_t data = lseek(file, at, SEEK_DATA);
        bool hole = data < 0 ? errno == ENXIO : data >= at + count;
        if (!hole && pread(file, writer->block, count, at) != count)
            return fail(error, "cannot read all of %s", path);
        if (!wrote(writer, archive_write_data(writer->archive, hole ? zeros : writer->block, count),
                   error))
            return false;
    }
    return true;
}

static bool add_entry(ArchiveWriter *writer, HardLinks *hard_links, const char *name,
                      const FTSENT *found, GError **error)
{
    const char *path = found->fts_path;
    const struct stat *status = found->fts_statp;
    bool regular = S_ISREG(status->st_mode);
    if (!regular && !S_ISDIR(status->st_mode) && !S_ISLNK(status->st_mode))
        return true; /* a socket or pipe, which ended with the build */
    g_auto(Descriptor) file = regular ? open(path, O_RDONLY | O_NOFOLLOW | O_CLOEXEC) : -1;
    if (regular && file < 0)
        return fail_errno(error, "cannot read %s", path);
    fcntl(file, F_SETFL, O_NOATIME); /* access times tell what the build has read */

    g_autoptr(ArchiveEntry) entry = archive_entry_new();
    archive_entry_copy_pathname(entry, name);
    archive_entry_copy_sourcepath(entry, path);
    if (archive_read_disk_entry_from_file(writer->disk, entry, file, status) < ARCHIVE_WARN)
        return fail(error, "cannot read %s: %s", path, archive_error_string(writer->disk));
    archive_entry_linkify(hard_links, &entry, &(ArchiveEntry *){NULL});
    return wrote(writer, archive_write_header(writer->archive, entry), error) &&
           (!regular || add_content(writer, path, file, archive_entry_size(entry), error));
}

bool side_archive_add(ArchiveWriter *writer, const char *name, const char *folder,
                      ArchiveFilter filter, GError **error)
{
    g_autoptr(FTS) walk =
        fts_open((char *[]){(char *)folder, NULL}, FTS_PHYSICAL | FTS_NOCHDIR | FTS_XDEV, NULL);
    if (!walk)
        return fail_errno(error, "cannot read %s", folder);
    g_autoptr(HardLinks) hard_links = archive_entry_linkresolver_new();
    archive_entry_linkresolver_set_strategy(hard_links, ARCHIVE_FORMAT_TAR);
    for (FTSENT *entry; (entry = fts_read(walk));) {
        const char *path = path_below(folder, entry->fts_path);
        if (entry->fts_errno)
            return fail(error, "cannot read %s: %s", entry->fts_path, g_strerror(entry->fts_errno));
        if (entry->fts_info == FTS_DP)
            continue;
        g_autofree char *stored = g_build_filename(name, path, NULL);
        if (filter.skips && filter.skips(path, filter.data))
            fts_set(walk, entry, FTS_SKIP);
        else if (!add_entry(writer, hard_links, stored, entry, error))
            return false;
    }
    return true;
}

bool side_archive_finish(ArchiveWriter *writer, GError **error)
{
    return wrote(writer, archive_write_close(writer->archive), error) &&
           (descriptor_write(writer->file, &writer->checksum, sizeof writer->checksum) ||
            fail_errno(error, "cannot write %s", writer->path));
}

bool side_archive_write(const char *path, const char *label, const char *folder,
                        ArchiveFilter filter, GError **error)
{
    g_auto(Descriptor) file = own_create(path, S_IRUSR | S_IWUSR, error);
    g_autoptr(ArchiveWriter) writer =
        file < 0 ? NULL : side_archive_create(file, path, label, error);
    return writer && side_archive_add(writer, "side", folder, filter, error) &&
           side_archive_finish(writer, error);
}
