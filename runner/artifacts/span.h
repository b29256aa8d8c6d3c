/* Bytes that belong to someone else. A file is mapped, so that its parser needs no buffers and the
 * same parser serves for a file inside another. */
#pragma once

#include "util/error.h"

typedef struct {
    const char *data;
    size_t size;
    bool mapped; /* read-only pages of a file, which can be given back at any time */
} Span;

/* `span` lasts as long as the mapping that is returned. */
GMappedFile *span_map(const char *path, Span *span, GError **error);

/* False if the range is not wholly inside. The numbers may come straight from a file. */
bool span_slice(Span whole, guint64 offset, guint64 size, Span *slice);

/* What follows the first `count` bytes; empty if there are no more. */
Span span_skip(Span span, guint64 count);

bool span_starts_with(Span span, const char *prefix);

/* Stops the pages from counting as our memory. They can still be read. */
void span_release(Span span);
