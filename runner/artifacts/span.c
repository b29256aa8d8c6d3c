#include "runner/artifacts/span.h"

#include <sys/mman.h>
#include <unistd.h>

GMappedFile *span_map(const char *path, Span *span, GError **error)
{
    GMappedFile *file = g_mapped_file_new(path, FALSE, error);
    size_t size = file ? g_mapped_file_get_length(file) : 0;
    *span = (Span){size ? g_mapped_file_get_contents(file) : "", size, .mapped = size > 0};
    return file;
}

bool span_slice(Span whole, guint64 offset, guint64 size, Span *slice)
{
    if (offset > whole.size || size > whole.size - offset)
        return false;
    *slice = (Span){whole.data + offset, size, whole.mapped};
    return true;
}

Span span_skip(Span span, guint64 count)
{
    count = MIN(count, span.size);
    return (Span){span.data + count, span.size - count, span.mapped};
}

bool span_starts_with(Span span, const char *prefix)
{
    return span.size >= strlen(prefix) && memcmp(span.data, prefix, strlen(prefix)) == 0;
}

void span_release(Span span)
{
    size_t into_page = (guintptr)span.data % getpagesize();
    if (span.mapped)
        madvise((char *)span.data - into_page, span.size + into_page, MADV_DONTNEED);
}
