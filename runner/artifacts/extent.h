/* Bytes that belong to someone else. A file is mapped, so that its parser needs no buffers and the
 * same parser serves for a file inside another. */
#pragma once

#include "util/error.h"

typedef struct {
    const char *data;
    size_t size;
    bool mapped; /* read-only pages of a file, which can be given back at any time */
} Extent;

/* `extent` lasts as long as the mapping that is returned. */
GMappedFile *extent_map(const char *path, Extent *extent, GError **error);

/* False if the range is not wholly inside. The numbers may come straight from a file. */
bool extent_slice(Extent whole, guint64 offset, guint64 size, Extent *slice);

/* What follows the first `count` bytes; empty if there are no more. */
Extent extent_skip(Extent extent, guint64 count);

bool extent_starts_with(Extent extent, const char *prefix);

/* Stops the pages from counting as our memory. They can still be read. */
void extent_release(Extent extent);
