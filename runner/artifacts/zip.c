/* Zip files, wheels and jars: each member's name, size, compression and CRC, without dates or
 * order. The central directory has all of those, so nothing is unpacked. */
#include "runner/artifacts/content.h"

#include "util/text.h"

#define END_MAGIC "PK\5\6"
#define END_SIZE 22
#define ENTRY_MAGIC "PK\1\2"
#define ENTRY_SIZE 46

static guint32 number_at(Extent bytes, size_t offset, size_t width)
{
    guint32 number = 0;
    memcpy(&number, bytes.data + offset, width);
    return GUINT32_FROM_LE(number);
}

/* False for a file with a comment at its end, or one that is too large for 32-bit offsets. */
static bool find_directory(Extent bytes, Extent *directory)
{
    Extent end;
    return extent_slice(bytes, bytes.size - END_SIZE, END_SIZE, &end) &&
           extent_starts_with(end, END_MAGIC) &&
           extent_slice(bytes, number_at(end, 16, 4), number_at(end, 12, 4), directory);
}

static Part part_of(const char *name)
{
    if (text_matches((char *[]){"*.so", "*.so.*", "*.a", "*.o", "*.class", NULL}, name))
        return PART_HOST;
    bool device = text_matches((char *[]){"*.cubin", "*.fatbin", "*.ptx", NULL}, name);
    return device ? PART_DEVICE : PART_DATA;
}

static bool read_entries(const Content *content, Extent rest)
{
    Extent name;
    while (rest.size >= ENTRY_SIZE && extent_starts_with(rest, ENTRY_MAGIC) &&
           extent_slice(rest, ENTRY_SIZE, number_at(rest, 28, 2), &name)) {
        g_autofree char *text = g_strndup(name.data, name.size);
        content_note(content, part_of(text), "%s method %u crc %x size %u", text,
                     number_at(rest, 10, 2), number_at(rest, 16, 4), number_at(rest, 24, 4));
        rest = extent_skip(rest, ENTRY_SIZE + name.size + number_at(rest, 30, 2) +
                                     number_at(rest, 32, 2));
    }
    return rest.size == 0;
}

void content_read_zip(const Content *content, Extent bytes)
{
    Extent directory;
    if (!find_directory(bytes, &directory) || !directory.size || !read_entries(content, directory))
        content_add(content, PART_DATA, "", bytes);
}
