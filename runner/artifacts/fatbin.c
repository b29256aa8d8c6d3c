/* CUDA's container: a cubin or PTX for each architecture, each perhaps compressed. NVIDIA does not
 * publish the layout, so only the fields below are relied on. An entry that does not decompress, or
 * is of another kind, is compared byte for byte. */
#include "runner/artifacts/content.h"

#include <lz4.h>
#include <zstd.h>

#define LARGEST_ENTRY ((guint64)1 << 30)

enum { KIND_PTX = 1 };
enum { FLAG_LZ4 = 0x2000, FLAG_ZSTD = 0x8000 };

typedef struct {
    guint32 magic;
    guint16 version;
    guint16 header_size;
    guint64 size; /* of the entries */
} Container;

typedef struct {
    guint16 kind;
    guint16 version;
    guint32 header_size;
    guint64 size; /* of the payload, with padding */
    guint32 compressed_size;
    guint32 unused[2];
    guint32 architecture;
    guint32 name[2];
    guint64 flags;
    guint64 reserved;
    guint64 decompressed_size;
} Entry;

/* NULL if the entry is not compressed in a way that we know. */
static char *decompress(const Entry *entry, Extent packed)
{
    guint64 size = entry->decompressed_size;
    if (!(entry->flags & (FLAG_LZ4 | FLAG_ZSTD)) || !size || size > LARGEST_ENTRY ||
        entry->compressed_size > MIN(packed.size, LARGEST_ENTRY))
        return NULL;
    g_autofree char *bytes = g_malloc(size);
    guint64 made =
        entry->flags & FLAG_ZSTD
            ? ZSTD_decompress(bytes, size, packed.data, entry->compressed_size)
            : (guint64)LZ4_decompress_safe(packed.data, bytes, entry->compressed_size, size);
    return made == size ? g_steal_pointer(&bytes) : NULL;
}

static bool read_entry(const Content *content, const Entry *entry, Extent stored, GError **error)
{
    g_autofree char *decompressed = decompress(entry, stored);
    Extent code = decompressed ? (Extent){decompressed, entry->decompressed_size} : stored;
    g_autofree char *device = g_strdup_printf("sm_%u", entry->architecture);
    Content inner = content_within(content, device);
    inner.device = device;

    if (extent_starts_with(code, ELF_MAGIC))
        return content_read_elf(&inner, code, error) ||
               fail_within(error, "the cubin for %s: ", device);
    if (entry->kind == KIND_PTX)
        content_read_ptx(&inner, code);
    else
        content_add(&inner, PART_DEVICE, "", code);
    return true;
}

static bool read_entries(const Content *content, Extent rest, GError **error)
{
    while (rest.size) {
        Entry entry = {0};
        Extent payload;
        memcpy(&entry, rest.data, MIN(rest.size, sizeof entry));
        if (entry.header_size < sizeof entry ||
            !extent_slice(rest, entry.header_size, entry.size, &payload))
            return fail(error, "damaged fatbin: an entry does not fit in it");
        if (!read_entry(content, &entry, payload, error))
            return false;
        extent_release(payload);
        rest = extent_skip(rest, entry.header_size + entry.size);
    }
    return true;
}

/* A linked program has a container for each source file, with zeros between them. */
bool content_read_fatbin(const Content *content, Extent bytes, GError **error)
{
    while (extent_starts_with(bytes, FATBIN_MAGIC)) {
        Container container = {0};
        Extent entries;
        memcpy(&container, bytes.data, MIN(bytes.size, sizeof container));
        if (container.header_size < sizeof container ||
            !extent_slice(bytes, container.header_size, container.size, &entries))
            return fail(error, "truncated or damaged fatbin: its entries do not fit in it");
        if (!read_entries(content, entries, error))
            return false;
        bytes = extent_skip(bytes, container.header_size + container.size);
        while (bytes.size && !*bytes.data)
            bytes = extent_skip(bytes, 1);
    }
    if (bytes.size)
        content_add(content, PART_DEVICE, "", bytes);
    return true;
}
