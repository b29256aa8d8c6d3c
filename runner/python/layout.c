#include "runner/python/layout.h"

#include "util/list.h"

/* A project that can be installed, at the root or one folder down. */
#define PACKAGING "^([^/.][^/]*/|)(?:pyproject\\.toml|setup\\.py|setup\\.cfg)$"

/* A module or a package, below a root. */
#define MODULE "^([A-Za-z_]\\w*)(?:\\.py|\\.pyx|/__init__\\.py)$"

/* Under src/, a package needs no __init__.py. */
#define SOURCE_MODULE "^([A-Za-z_]\\w*)(?:/.*)?\\.pyx?$"

#define NAME "^(?:[ \\t]*|.*setup\\()name[ \\t]*=[ \\t]*[\"']?([A-Za-z][\\w-]*)"

static char *capture(const GRegex *regex, const char *text)
{
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, text, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

static GStrv project_folders(char *const *paths)
{
    g_autoptr(GRegex) packaging = g_regex_new(PACKAGING, G_REGEX_RAW, 0, NULL);
    GStrv folders = NULL;
    FOR_EACH_TEXT (path, paths) {
        g_autofree char *folder = capture(packaging, path);
        if (folder)
            strv_add_once(&folders, folder);
    }
    return folders;
}

static void add_root(PythonLayout *layout, char *const *paths, const char *root)
{
    const char *pattern = g_str_has_suffix(root, "src/") ? SOURCE_MODULE : MODULE;
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    FOR_EACH_TEXT (path, paths) {
        g_autofree char *module =
            g_str_has_prefix(path, root) ? capture(regex, path + strlen(root)) : NULL;
        if (module) {
            strv_add_once(&layout->roots, root);
            strv_add_once(&layout->modules, module);
        }
    }
}

PythonLayout python_layout(char *const *paths)
{
    PythonLayout layout = {0};
    g_auto(GStrv) projects = project_folders(paths);
    if (projects)
        strv_add(&layout.roots, "");
    strv_add_once(&projects, "");
    FOR_EACH_TEXT (project, projects) {
        FOR_EACH_TEXT (inner, ((const char *[]){"", "src/", "python/", "lib/", NULL})) {
            g_autofree char *root = g_strconcat(project, inner, NULL);
            g_autofree char *marker = g_strconcat(root, "__init__.py", NULL);
            if (!*root || !strv_has(paths, marker)) /* a package is no root */
                add_root(&layout, paths, root);
        }
    }
    return layout;
}

void python_layout_add_name(PythonLayout *layout, const char *packaging)
{
    g_autoptr(GRegex) regex = g_regex_new(NAME, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autofree char *name = capture(regex, packaging);
    if (name)
        strv_add_once(&layout->modules, g_strdelimit(name, "-", '_'));
}

void python_layout_clear(PythonLayout *layout)
{
    g_clear_pointer(&layout->roots, g_strfreev);
    g_clear_pointer(&layout->modules, g_strfreev);
}
