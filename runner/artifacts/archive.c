/* Static libraries: their members' names and content, without dates, owners or the symbol index.
 * libelf is no help with thin archives, which Meson and the kernel's build make by default. */
#include "runner/artifacts/content.h"

#include <ar.h>

typedef struct {
    const Content *content;
    Extent rest;
    Extent long_names;
    bool thin; /* it names its members' files in place of holding them */
    const char *folder;
} Archive;

/* A name ends at a slash, in the header or, for "/OFFSET", in the table of long names. */
static char *member_name(const Archive *archive, const char *field)
{
    if (*field != '/')
        return g_strndup(field, strcspn(field, "/"));
    Extent name = extent_skip(archive->long_names, g_ascii_strtoull(field + 1, NULL, 10));
    const char *end = memmem(name.data, name.size, "/\n", 2);
    return g_strndup(name.data, end ? end - name.data : 0);
}

static bool read_outside(const Archive *archive, const Content *member, const char *name,
                         GError **error)
{
    g_autofree char *path =
        *name == '/' ? g_strdup(name) : g_build_filename(archive->folder, name, NULL);
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return fail(error, "the archive is thin, and this file is missing");
    Extent bytes;
    g_autoptr(GMappedFile) file = extent_map(path, &bytes, error);
    return file && content_read(member, bytes, NULL, error);
}

static bool read_member(const Archive *archive, const char *field, Extent bytes, GError **error)
{
    g_autofree char *name = member_name(archive, field);
    Content member = content_within(archive->content, name);
    return (archive->thin ? read_outside(archive, &member, name, error)
                          : content_read(&member, bytes, NULL, error)) ||
           fail_within(error, "member %s: ", name);
}

static bool read_next(Archive *archive, GError **error)
{
    const struct ar_hdr *header = (const struct ar_hdr *)archive->rest.data;
    if (archive->rest.size < sizeof *header || memcmp(header->ar_fmag, ARFMAG, 2) != 0)
        return fail(error, "truncated or damaged archive: a member has no valid header");
    g_autofree char *field = g_strndup(header->ar_name, sizeof header->ar_name);
    g_autofree char *digits = g_strndup(header->ar_size, sizeof header->ar_size);
    bool table = field[0] == '/' && !g_ascii_isdigit(field[1]);
    guint64 size = archive->thin && !table ? 0 : g_ascii_strtoull(digits, NULL, 10);

    Extent bytes;
    if (!extent_slice(archive->rest, sizeof *header, size, &bytes))
        return fail(error, "truncated archive: a member runs past the end of the file");
    archive->rest = extent_skip(archive->rest, sizeof *header + size + size % 2);
    if (g_str_has_prefix(field, "//"))
        archive->long_names = bytes;
    return table || read_member(archive, field, bytes, error);
}

bool content_read_archive(const Content *content, Extent bytes, const char *folder, GError **error)
{
    Archive archive = {content,
                       extent_skip(bytes, SARMAG),
                       {""},
                       extent_starts_with(bytes, THIN_ARCHIVE_MAGIC),
                       folder};
    while (archive.rest.size) {
        if (!read_next(&archive, error))
            return false;
    }
    return true;
}
