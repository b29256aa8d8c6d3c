/* What the writer and the reader of runner/workspace/side_archive.h share.
 *
 * The compressed archive lies between two frames that zstd passes over. The first names the format.
 * The second holds a checksum, since libarchive checks no content: the sum of the digests of the
 * blocks in between, each seeded with its offset. */
#pragma once

#include "runner/artifacts/digest.h"

#include <archive.h>
#include <archive_entry.h>

#define ARCHIVE_BLOCK (256 << 10)

#define NAME_FRAME "\x50\x2a\x4d\x18\x14\0\0\0noisegate archive 2\n"
#define NAME_FRAME_SIZE (sizeof NAME_FRAME - 1)
#define CHECKSUM_FRAME "\x50\x2a\x4d\x18\x10\0\0\0"

typedef struct {
    char frame[sizeof CHECKSUM_FRAME - 1];
    Digest sum; /* in the byte order of the machine, like the programs in the archive */
} Checksum;

typedef struct archive_entry ArchiveEntry;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ArchiveEntry, archive_entry_free)
