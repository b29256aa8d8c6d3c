#include "report/html/folder.h"

#include "util/list.h"
#include "util/own.h"

#include <fcntl.h>
#include <unistd.h>

#define HINT_LENGTH 48
#define DIGEST_LENGTH 16

void site_folder_init(SiteFolder *folder, const char *path)
{
    *folder = (SiteFolder){g_strdup(path), table_by_text(NULL)};
}

void site_folder_clear(SiteFolder *folder)
{
    g_free(folder->path);
    g_free(folder->claimed);
    g_hash_table_unref(folder->written);
}

char *site_file_name(const char *subfolder, const char *hint, const char *identity,
                     const char *extension)
{
    g_autoptr(GString) words = g_string_new(NULL);
    for (const char *c = hint; *c && words->len < HINT_LENGTH; c++) {
        if (g_ascii_isalnum(*c))
            g_string_append_printf(words, "%c%s", g_ascii_tolower(*c),
                                   g_ascii_isalnum(c[1]) ? "" : "-");
    }
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, identity, -1);
    return g_strdup_printf("%s/%s%.*s.%s", subfolder, words->str, DIGEST_LENGTH, digest, extension);
}

static bool is_signed(const char *path)
{
    char top[256];
    g_auto(Descriptor) fd = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    ssize_t length = fd < 0 ? -1 : read(fd, top, sizeof top);
    return length > 0 && (g_strstr_len(top, length, "content='" SITE_SIGNATURE "'") ||
                          g_strstr_len(top, length, "/* " SITE_SIGNATURE " */"));
}

bool site_folder_check(const SiteFolder *folder, const char *name, GError **error)
{
    g_autofree char *path = g_build_filename(folder->path, name, NULL);
    struct stat status;
    return lstat(path, &status) != 0 || is_signed(path) ||
           fail(error, "%s is not a file that noisegate wrote; move it, or choose another folder",
                path);
}

bool site_folder_write(SiteFolder *folder, const char *name, const char *text, GError **error)
{
    if (!folder->claimed && !(folder->claimed = own_claim(folder->path, error)))
        return false;
    g_autofree char *path = g_build_filename(folder->claimed, name, NULL);
    size_t length = strlen(text);
    g_hash_table_add(folder->written, g_strdup(name));
    folder->size += length;
    return site_folder_check(folder, name, error) && own_write(path, text, length, error);
}

bool site_folder_has(const SiteFolder *folder, const char *name)
{
    return g_hash_table_contains(folder->written, name);
}

bool site_folder_sweep(const SiteFolder *folder, const char *subfolder, GError **error)
{
    g_autoptr(GString) pattern = g_string_new(subfolder);
    g_string_append(pattern, "/*");
    for (int i = 0; i < DIGEST_LENGTH; i++)
        g_string_append(pattern, "[0-9a-f]");
    g_auto(GStrv) names = file_glob(folder->path, g_string_append(pattern, ".{html,js}")->str);
    FOR_EACH_TEXT (name, names) {
        g_autofree char *path = g_build_filename(folder->claimed, name, NULL);
        if (!site_folder_has(folder, name) && own_reaches(path) && is_signed(path) &&
            !own_remove(path, error))
            return false;
    }
    return true;
}
