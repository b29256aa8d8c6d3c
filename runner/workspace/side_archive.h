/* Side dirs in one file, exactly as their builds left them: with modes, hard links, and the times
 * by which `make` knows what is up to date. Kept builds and packs are such files.
 *
 * After a first line that names the format, an archive holds a label and then any number of
 * folders. Each of these is one zstd frame, whose checksum shows any damage. */
#pragma once

#include "util/file.h"

#define SIDE_ARCHIVE_MAGIC "noisegate archive 1\n"

/* Says which paths to leave out, each with all below it. `path` is relative to the folder. */
typedef struct {
    bool (*skips)(const char *path, const void *data);
    const void *data;
} ArchiveFilter;

typedef struct ArchiveWriter ArchiveWriter;

/* Writes to `file`, which stays the caller's and which errors call `path`. The file is whole after
 * every call that succeeds. */
ArchiveWriter *archive_create(Descriptor file, const char *path, const char *label, GError **error);
bool archive_add(ArchiveWriter *writer, const char *folder, ArchiveFilter filter, GError **error);
void archive_writer_free(ArchiveWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ArchiveWriter, archive_writer_free)

typedef struct ArchiveReader ArchiveReader;

ArchiveReader *archive_open(const char *path, GError **error);
const char *archive_label(const ArchiveReader *reader);

/* Writes the next folder's content into `folder`, and nowhere else, whatever the archive holds.
 * Files that are there are replaced. Folders and symbolic links that are there stay as they are. */
bool archive_extract(ArchiveReader *reader, const char *folder, ArchiveFilter filter,
                     GError **error);
void archive_reader_free(ArchiveReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ArchiveReader, archive_reader_free)
