/* A frame is a run of entries, up to one of ENTRY_END. Each is this header, a path, and `size`
 * bytes: a file's content, a link's target or the label. A folder comes before what it holds. */
#pragma once

#include <glib.h>

#define ARCHIVE_BLOCK (256 << 10)

typedef enum {
    ENTRY_END,
    ENTRY_LABEL,
    ENTRY_FOLDER,
    ENTRY_FILE,
    ENTRY_SYMLINK,
    ENTRY_HARD_LINK, /* to an earlier entry */
} EntryKind;

/* In the byte order of the machine, like the programs in the archive. */
typedef struct {
    guint16 kind, mode;
    guint32 path_length;
    guint64 size;
    gint64 accessed, modified; /* nanoseconds */
} EntryHeader;
