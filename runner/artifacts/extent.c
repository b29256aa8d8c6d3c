#include "runner/artifacts/extent.h"

#include <sys/mman.h>
#include <unistd.h>

GMappedFile *extent_map(const char *path, Extent *extent, GError **error)
{
    GMappedFile *file = g_mapped_file_new(path, FALSE, error);
    size_t size = file ? g_mapped_file_get_length(file) : 0;
    *extent = (Extent){size ? g_mapped_file_get_contents(file) : "", size, .mapped = size > 0};
    return file;
}

bool extent_slice(Extent whole, guint64 offset, guint64 size, Extent *slice)
{
    if (offset > whole.size || size > whole.size - offset)
        return false;
    *slice = (Extent){whole.data + offset, size, whole.mapped};
    return true;
}

Extent extent_skip(Extent extent, guint64 count)
{
    count = MIN(count, extent.size);
    return (Extent){extent.data + count, extent.size - count, extent.mapped};
}

bool extent_starts_with(Extent extent, const char *prefix)
{
    return extent.size >= strlen(prefix) && memcmp(extent.data, prefix, strlen(prefix)) == 0;
}

void extent_release(Extent extent)
{
    size_t into_page = (guintptr)extent.data % getpagesize();
    if (extent.mapped)
        madvise((char *)extent.data - into_page, extent.size + into_page, MADV_DONTNEED);
}
