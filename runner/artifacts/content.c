#include "runner/artifacts/content.h"

#include "util/text.h"

const char *const part_names[] = {"host code", "device code", "data", NULL};

char *parts_hash(const Digest parts[PART_COUNT])
{
    Digest sum = {0};
    for (Part part = 0; part < PART_COUNT; part++)
        digest_add(&sum, parts[part]);
    return digest_hex(sum);
}

bool content_read_file(const Content *content, const char *path, GError **error)
{
    Extent bytes;
    g_autoptr(GMappedFile) file = extent_map(path, &bytes, error);
    g_autofree char *folder = g_path_get_dirname(path);
    return file && content_read(content, bytes, folder, error);
}

bool content_read(const Content *content, Extent bytes, const char *folder, GError **error)
{
    if (extent_starts_with(bytes, ELF_MAGIC))
        return content_read_elf(content, bytes, error);
    if (extent_starts_with(bytes, FATBIN_MAGIC))
        return content_read_fatbin(content, bytes, error);
    if (folder &&
        (extent_starts_with(bytes, ARCHIVE_MAGIC) || extent_starts_with(bytes, THIN_ARCHIVE_MAGIC)))
        return content_read_archive(content, bytes, folder, error);
    if (extent_starts_with(bytes, PTX_MAGIC))
        content_read_ptx(content, bytes);
    else if (extent_starts_with(bytes, ZIP_MAGIC))
        content_read_zip(content, bytes);
    else
        content_add(content, PART_DATA, "", bytes);
    return true;
}

static Digest *sum_for(const Content *content, Part part)
{
    return &content->parts[content->device ? PART_DEVICE : part];
}

void content_note(const Content *content, Part part, const char *format, ...)
{
    if (!content->parts)
        return;
    g_autofree char *label = FORMATTED(format);
    digest_add(sum_for(content, part), digest_text(label, content->scope));
}

void content_add(const Content *content, Part part, const char *label, Extent bytes)
{
    guint64 seed = content_within(content, label).scope;
    if (content->parts)
        digest_add(sum_for(content, part), digest_bytes(bytes, content->stamps, seed));
}

Content content_within(const Content *content, const char *label)
{
    Content inner = *content;
    inner.scope = digest_text(label, content->scope).low;
    return inner;
}
