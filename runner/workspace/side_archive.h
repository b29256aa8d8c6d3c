/* Side dirs in one file, exactly as their builds left them: with modes, links, holes, and the times
 * by which `make` knows what is up to date. Kept builds and packs are such files.
 *
 * It is a pax archive that `tar --zstd` reads too. Its first entry is a label, and each side dir is
 * a folder after that. */
#pragma once

#include "runner/artifacts/digest.h"
#include "util/file.h"

/* A regular expression for how an archive of any version begins. */
#define SIDE_ARCHIVE_MAGIC "(?s).{0,8}noisegate archive "

/* Says which paths to leave out, each with all below it. `path` is relative to the folder. */
typedef struct {
    bool (*skips)(const char *path, const void *data);
    const void *data;
} ArchiveFilter;

typedef struct ArchiveWriter ArchiveWriter;

/* Writes to `file`, which stays the caller's and which errors call `path`. */
ArchiveWriter *side_archive_create(Descriptor file, const char *path, const char *label,
                                   GError **error);
bool side_archive_add(ArchiveWriter *writer, const char *name, const char *folder,
                      ArchiveFilter filter, GError **error);

/* Until this succeeds, the file reads as damaged. */
bool side_archive_finish(ArchiveWriter *writer, GError **error);
void side_archive_writer_free(ArchiveWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ArchiveWriter, side_archive_writer_free)

/* All of those steps, for an archive of one folder at a `path` of ours. */
bool side_archive_write(const char *path, const char *label, const char *folder,
                        ArchiveFilter filter, GError **error);

typedef struct ArchiveReader ArchiveReader;

/* Fails if any part of the file is damaged. */
ArchiveReader *side_archive_open(const char *path, GError **error);
const char *side_archive_label(const ArchiveReader *reader);

/* Writes the next folder's content into `folder`, and nowhere else, whatever the archive holds.
 * Files that are there are replaced. Folders and symbolic links that are there stay as they are. */
bool side_archive_extract(ArchiveReader *reader, const char *folder, ArchiveFilter filter,
                          GError **error);

/* Adds the next folder's names, modes, links and bytes to `sum`, and none of its times. */
bool side_archive_digest(ArchiveReader *reader, ArchiveFilter filter, Digest *sum, GError **error);
void side_archive_reader_free(ArchiveReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ArchiveReader, side_archive_reader_free)
