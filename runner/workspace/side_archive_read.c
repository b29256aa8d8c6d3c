/* Nothing in an archive is trusted. A path must stay below the folder by its spelling, and
 * util/own.h follows no symbolic link that an earlier entry made. */
#include "runner/workspace/side_archive.h"

#include "runner/process/cancel.h"
#include "runner/workspace/side_archive_format.h"
#include "util/own.h"

#include <unistd.h>

#define LONGEST_LABEL (256 * MEBIBYTE)

struct ArchiveReader {
    char *path, *label;
    GMappedFile *file;
    struct archive *archive;
    bool ended;
    char block[ARCHIVE_BLOCK];
};

/* One pass over the entries of one folder. */
typedef struct {
    ArchiveReader *reader;
    const char *folder;
    GPtrArray *made; /* of ArchiveEntry: folders, by their absolute paths */
    Digest *sum;
} Pass;

/* `path` is where the entry belongs, below the pass's folder. */
typedef bool EntryVisitor(Pass *pass, ArchiveEntry *entry, const char *path, GError **error);

void side_archive_reader_free(ArchiveReader *reader)
{
    archive_read_free(reader->archive);
    g_clear_pointer(&reader->file, g_mapped_file_unref);
    g_free(reader->label);
    g_free(reader->path);
    g_free(reader);
}

static bool fail_damaged(const ArchiveReader *reader, const char *how, GError **error)
{
    return fail(error, "%s is damaged: %s", reader->path, how ? how : "it ends too soon");
}

static bool was_read(const ArchiveReader *reader, la_ssize_t status, GError **error)
{
    return status >= ARCHIVE_WARN
               ? cancel_check(error)
               : fail_damaged(reader, archive_error_string(reader->archive), error);
}

static bool check_sum(const ArchiveReader *reader, Extent whole, GError **error)
{
    Checksum expected = {CHECKSUM_FRAME};
    size_t length = whole.size - MIN(whole.size, sizeof expected);
    for (size_t at = 0; at < length; at += ARCHIVE_BLOCK) {
        Extent block = {whole.data + at, MIN(length - at, ARCHIVE_BLOCK), whole.mapped};
        digest_add(&expected.sum, digest_bytes(block, NULL, at));
        if (!cancel_check(error))
            return false;
    }
    return (length && memcmp(whole.data + length, &expected, sizeof expected) == 0) ||
           fail_damaged(reader, "its checksum is wrong", error);
}

/* Sets `*entry` to NULL at the end of the archive, and where the next folder begins. */
static bool next_entry(ArchiveReader *reader, ArchiveEntry **entry, GError **error)
{
    int status = reader->ended ? ARCHIVE_EOF : archive_read_next_header(reader->archive, entry);
    if (!was_read(reader, status, error))
        return false;
    reader->ended = status == ARCHIVE_EOF;
    const char *name = reader->ended ? NULL : archive_entry_pathname(*entry);
    const char *slash = name ? strchr(name, '/') : NULL;
    if (!slash || !slash[1])
        *entry = NULL;
    return true;
}

static bool read_label(ArchiveReader *reader, GError **error)
{
    ArchiveEntry *entry;
    int status = archive_read_next_header(reader->archive, &entry);
    if (!was_read(reader, status, error))
        return false;
    size_t size = status == ARCHIVE_EOF ? 0 : archive_entry_size(entry);
    if (!size || size > LONGEST_LABEL)
        return fail_damaged(reader, "it has no label", error);
    reader->label = g_malloc0(size + 1);
    return was_read(reader, archive_read_data(reader->archive, reader->label, size), error) &&
           next_entry(reader, &entry, error);
}

ArchiveReader *side_archive_open(const char *path, GError **error)
{
    g_autoptr(ArchiveReader) reader = g_new0(ArchiveReader, 1);
    reader->path = g_strdup(path);
    struct archive *archive = reader->archive = archive_read_new();
    archive_read_support_format_tar(archive);
    archive_read_support_filter_zstd(archive);
    struct stat status;
    if (stat(path, &status) != 0)
        return fail_errno(error, "cannot read %s", path), NULL;
    Extent bytes = {""};
    if (S_ISREG(status.st_mode) && !(reader->file = extent_map(path, &bytes, error)))
        return NULL;
    if (bytes.size < NAME_FRAME_SIZE || memcmp(bytes.data, NAME_FRAME, NAME_FRAME_SIZE) != 0)
        return fail(error, "%s is not a file that `noisegate build` wrote in this version", path),
               NULL;
    bytes = extent_skip(bytes, NAME_FRAME_SIZE);
    bool opened =
        check_sum(reader, bytes, error) &&
        was_read(reader, archive_read_open_memory(archive, bytes.data, bytes.size), error) &&
        read_label(reader, error);
    return opened ? g_steal_pointer(&reader) : NULL;
}

const char *side_archive_label(const ArchiveReader *reader)
{
    return reader->label;
}

/* Where a name in the archive belongs: the pass's folder stands for the name's first part. */
static char *locate(const Pass *pass, const char *name, GError **error)
{
    const char *slash = strchr(name, '/');
    g_autofree char *path = g_canonicalize_filename(slash ? slash + 1 : "", pass->folder);
    const char *below = path_below(pass->folder, path);
    if (*name == '/' || !below || !*below)
        return fail_damaged(pass->reader, "a path in it leads out of its folder", error), NULL;
    return g_steal_pointer(&path);
}

static bool visit_entries(Pass *pass, ArchiveFilter filter, EntryVisitor *visit, GError **error)
{
    g_autofree char *skipped = NULL;
    for (ArchiveEntry *entry; next_entry(pass->reader, &entry, error);) {
        if (!entry)
            return true;
        g_autofree char *path = locate(pass, archive_entry_pathname(entry), error);
        if (!path)
            return false;
        if (skipped && path_below(skipped, path))
            continue;
        if (filter.skips && filter.skips(path_below(pass->folder, path), filter.data)) {
            g_free(skipped);
            skipped = g_steal_pointer(&path);
        } else if (!visit(pass, entry, path, error)) {
            return false;
        }
    }
    return false;
}

static bool set_times(ArchiveEntry *entry, const char *path, GError **error)
{
    const struct stat *status = archive_entry_stat(entry);
    return own_set_times(path, status->st_atim, status->st_mtim, error);
}

static bool make_file(ArchiveReader *reader, ArchiveEntry *entry, const char *path, GError **error)
{
    g_auto(Descriptor) file = own_create(path, S_IRUSR | S_IWUSR, error);
    if (file < 0)
        return false;
    const void *bytes;
    size_t length;
    la_int64_t at;
    for (int status; (status = archive_read_data_block(reader->archive, &bytes, &length, &at)) !=
                     ARCHIVE_EOF;) {
        if (!was_read(reader, status, error))
            return false;
        if (lseek(file, at, SEEK_SET) < 0 || !descriptor_write(file, bytes, length))
            return fail_errno(error, "cannot write %s", path);
    }
    if (ftruncate(file, archive_entry_size(entry)) != 0 ||
        fchmod(file, archive_entry_perm(entry) & ACCESSPERMS) != 0)
        return fail_errno(error, "cannot write %s", path);
    return set_times(entry, path, error);
}

static bool make(Pass *pass, ArchiveEntry *entry, const char *path, GError **error)
{
    if (archive_entry_hardlink(entry)) {
        g_autofree char *first = locate(pass, archive_entry_hardlink(entry), error);
        return first && own_remove(path, error) && own_link(first, path, error);
    }
    mode_t kind = archive_entry_filetype(entry);
    struct stat there;
    if (kind == AE_IFREG)
        return make_file(pass->reader, entry, path, error);
    if (lstat(path, &there) == 0 && (there.st_mode & S_IFMT) == kind)
        return true;
    if (kind == AE_IFLNK && archive_entry_symlink(entry))
        return own_remove(path, error) && own_symlink(archive_entry_symlink(entry), path, error) &&
               set_times(entry, path, error);
    if (kind != AE_IFDIR)
        return fail_damaged(pass->reader, "an entry is of no known kind", error);
    archive_entry_copy_pathname(entry, path);
    g_ptr_array_add(pass->made, archive_entry_clone(entry));
    return own_folder(path, error);
}

/* Folders are finished last, and the deepest first: filling one moves its time, and it may be
 * read-only. */
bool side_archive_extract(ArchiveReader *reader, const char *folder, ArchiveFilter filter,
                          GError **error)
{
    g_autoptr(GPtrArray) made = g_ptr_array_new_with_free_func((GDestroyNotify)archive_entry_free);
    bool whole = visit_entries(&(Pass){reader, folder, made}, filter, make, error);
    for (guint i = made->len; whole && i-- > 0;) {
        ArchiveEntry *entry = made->pdata[i];
        const char *path = archive_entry_pathname(entry);
        whole = set_times(entry, path, error) &&
                own_set_folder_mode(path, archive_entry_perm(entry) & ACCESSPERMS, error);
    }
    return whole;
}

static bool add_to_sum(Pass *pass, ArchiveEntry *entry, const char *path, GError **error)
{
    const char *link = archive_entry_hardlink(entry);
    link = link ? link : archive_entry_symlink(entry);
    Digest digest = digest_text(path, archive_entry_mode(entry));
    digest = digest_text(link ? link : "", digest.low);
    ArchiveReader *reader = pass->reader;
    for (la_ssize_t count;
         (count = archive_read_data(reader->archive, reader->block, ARCHIVE_BLOCK)) != 0;) {
        if (!was_read(reader, count < 0 ? ARCHIVE_FATAL : count, error))
            return false;
        digest = digest_bytes((Extent){reader->block, count}, NULL, digest.low);
    }
    digest_add(pass->sum, digest);
    return true;
}

bool side_archive_digest(ArchiveReader *reader, ArchiveFilter filter, Digest *sum, GError **error)
{
    return visit_entries(&(Pass){reader, "/", .sum = sum}, filter, add_to_sum, error);
}
