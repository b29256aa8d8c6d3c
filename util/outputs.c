#include "util/outputs.h"

#include "util/file.h"
#include "util/list.h"

#include <stdio.h>
#include <sys/stat.h>

#define DATABASE_MAGIC "SQLite format 3"
#define START_BYTES 256

static GStrv declared;
static GStrv spared; /* the declared outputs that the command has since read */

/* Empty for a pipe or a device, whose bytes can be read only once. */
static char *start_of(const char *path)
{
    g_autoptr(FILE) file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "re") : NULL;
    char start[START_BYTES];
    size_t length = file ? fread(start, 1, sizeof start, file) : 0;
    return g_utf8_make_valid(start, (gssize)length);
}

/* "/dev/stdout" may lead to a log that the shell has opened, and that is meant to be added to. */
static bool is_stream(const char *path)
{
    return g_str_equal(path, "-") || g_str_has_prefix(path, "/dev/std") ||
           g_str_has_prefix(path, "/dev/fd/");
}

bool file_is_database(const char *path)
{
    g_autofree char *start = start_of(path);
    return g_str_has_prefix(start, DATABASE_MAGIC);
}

bool outputs_allow(const char *path, GError **error)
{
    if (!is_stream(path) && file_is_database(path))
        return fail(error, "%s is a database, and is never replaced; name another file", path);
    return !strv_has(spared, path) ||
           fail(error, "this command reads %s, so it cannot write it; name another file", path);
}

bool file_is_same(const char *one, const char *other)
{
    struct stat first, second;
    if (stat(one, &first) == 0 && stat(other, &second) == 0)
        return S_ISREG(first.st_mode) && first.st_dev == second.st_dev &&
               first.st_ino == second.st_ino;
    g_autofree char *first_path = g_canonicalize_filename(one, NULL);
    g_autofree char *second_path = g_canonicalize_filename(other, NULL);
    return g_str_equal(first_path, second_path);
}

bool outputs_declare(const char *path, const OutputKind *kind, GError **error)
{
    if (is_stream(path))
        return true;
    FOR_EACH_TEXT (output, declared) {
        if (file_is_same(output, path))
            return fail(error, "two options cannot both write to %s", path);
    }
    strv_add(&declared, path);
    g_autofree char *start = start_of(path);
    const char *extension = strrchr(path, '.');
    bool same_kind = (extension && g_ascii_strcasecmp(extension + 1, kind->name) == 0) ||
                     g_regex_match_simple(kind->starts, start, G_REGEX_ANCHORED, 0);
    return outputs_allow(path, error) &&
           (!*start || same_kind ||
            fail(error,
                 "%s exists and is no .%s file, so it is not replaced; name another file, or "
                 "- for standard output",
                 path, kind->name));
}

bool outputs_note_read(const char *path, GError **error)
{
    FOR_EACH_TEXT (output, declared) {
        if (file_is_same(output, g_str_equal(path, "-") ? "/dev/stdin" : path)) {
            strv_add_once(&spared, output);
            return outputs_allow(output, error);
        }
    }
    return true;
}
