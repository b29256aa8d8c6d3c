#include "config/detect/files.h"

#include "util/file.h"
#include "util/list.h"
#include "util/text.h"

#define MOST_FILES 2000

static char *const foreign[] = {"build*/*",       "target/*",    "vendor/*", "third?party/*",
                                "3rdparty/*",     "extern*/*",   "deps/*",   "*venv/*",
                                "node_modules/*", "*testdata/*", NULL};

bool path_is_foreign(const char *path)
{
    g_autofree char *as_folder = g_strconcat(path, "/", NULL);
    return text_matches(foreign, as_folder);
}

GStrv files_find(const char *root, const char *glob)
{
    g_auto(GStrv) paths = file_glob(root, glob);
    GStrv own = g_new0(char *, 1);
    guint count = 0;
    FOR_EACH_TEXT (path, paths) {
        if (!text_matches(foreign, path) && count++ < MOST_FILES)
            strv_add(&own, path);
    }
    return own;
}

bool files_exist(const char *root, const char *glob)
{
    g_auto(GStrv) paths = files_find(root, glob);
    return *paths;
}

GStrv files_holding(const char *root, const char *glob, const char *pattern)
{
    g_auto(GStrv) paths = files_find(root, glob);
    GStrv holding = g_new0(char *, 1);
    FOR_EACH_TEXT (path, paths) {
        g_autofree char *text = files_read(root, path);
        if (text_holds(text, pattern))
            strv_add(&holding, path);
    }
    return holding;
}

char *files_read(const char *root, const char *path)
{
    g_autofree char *full = g_build_filename(root, path, NULL);
    g_autoptr(GString) bytes = file_read(full, MEBIBYTE, NULL);
    return bytes ? text_decode(bytes->str, bytes->len) : g_strdup("");
}

bool text_holds(const char *text, const char *pattern)
{
    return g_regex_match_simple(pattern, text, G_REGEX_MULTILINE, 0);
}

GStrv text_capture_all(const char *text, const char *pattern)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GStrvBuilder) captures = g_strv_builder_new();
    FOR_EACH_MATCH (match, regex, text) {
        g_autofree char *group = g_match_info_fetch(match, 1);
        g_strv_builder_add(captures, group);
    }
    return g_strv_builder_end(captures);
}

char *text_capture(const char *text, const char *pattern)
{
    g_auto(GStrv) captures = text_capture_all(text, pattern);
    return g_strdup(captures[0]);
}

char *path_quote(const char *path)
{
    return text_holds(path, PLAIN_PATH) ? g_strdup(path) : g_shell_quote(path);
}
