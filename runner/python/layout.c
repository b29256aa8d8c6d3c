#include "runner/python/layout.h"

#include "util/list.h"

/* The folder of a project that can be installed. */
#define PACKAGING "^([^/.].*/|)(?:pyproject\\.toml|setup\\.py|setup\\.cfg)$"

/* A "module" or a "package/", below a root. */
#define MODULE "^(?|([A-Za-z_]\\w*)\\.pyx?|([A-Za-z_]\\w*/)__init__\\.py)$"

/* A namespace package has no __init__.py, and looks like any folder of scripts. So it is known only
 * by its members, as "namespace/member". A src/ folder that has such members is a root. */
#define NAMESPACE_MEMBER "^([A-Za-z_]\\w*/[A-Za-z_]\\w*)(?:/.*)?\\.pyx?$"
#define MOST_MEMBERS 1000 /* they travel in an environment variable */

#define NAME "^(?:[ \\t]*|.*setup\\()name[ \\t]*=[ \\t]*[\"']?([A-Za-z][\\w-]*)"

static char *capture(const GRegex *regex, const char *text)
{
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, text, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

/* A project deep in the tree is usually vendored or a test's, and would hide the runner's installed
 * copy of it. So it counts only when the change is in it. */
static bool is_ours(const char *folder, char *const *changed)
{
    FOR_EACH_TEXT (path, changed) {
        if (g_str_has_prefix(path, folder))
            return true;
    }
    return strchr(folder, '/') == strrchr(folder, '/');
}

static GStrv project_folders(char *const *paths, char *const *changed)
{
    g_autoptr(GRegex) packaging = g_regex_new(PACKAGING, G_REGEX_RAW, 0, NULL);
    GStrv folders = NULL;
    FOR_EACH_TEXT (path, paths) {
        g_autofree char *folder = capture(packaging, path);
        if (folder && is_ours(folder, changed))
            strv_add_once(&folders, folder);
    }
    return folders;
}

/* What the pattern captures in each of the paths that are below the root. */
static GStrv names_below(const char *root, char *const *paths, const char *pattern)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    FOR_EACH_TEXT (path, paths) {
        g_autofree char *name =
            g_str_has_prefix(path, root) ? capture(regex, path + strlen(root)) : NULL;
        if (name)
            g_strv_builder_add(names, name);
    }
    return g_strv_builder_end(names);
}

static void add_root(PythonLayout *layout, char *const *paths, char *const *changed,
                     const char *root)
{
    bool sources = g_str_has_suffix(root, "src/");
    g_auto(GStrv) modules = names_below(root, paths, MODULE);
    g_auto(GStrv) members = names_below(root, sources ? paths : NULL, NAMESPACE_MEMBER);
    if (*modules || *members)
        strv_add_once(&layout->roots, root);
    FOR_EACH_TEXT (module, modules)
        strv_add_once(&layout->modules, module);

    g_auto(GStrv) edited = names_below(root, sources || !*root ? changed : NULL, NAMESPACE_MEMBER);
    for (guint i = 0; edited[i] && i < MOST_MEMBERS; i++)
        strv_add_once(&layout->modules, g_strdelimit(edited[i], "/", '.'));
}

PythonLayout python_layout(char *const *paths, char *const *changed)
{
    PythonLayout layout = {0};
    g_auto(GStrv) projects = project_folders(paths, changed);
    if (projects)
        strv_add(&layout.roots, "");
    strv_add_once(&projects, "");
    FOR_EACH_TEXT (project, projects) {
        FOR_EACH_TEXT (inner, ((const char *[]){"", "src/", "python/", "lib/", NULL})) {
            g_autofree char *root = g_strconcat(project, inner, NULL);
            g_autofree char *marker = g_strconcat(root, "__init__.py", NULL);
            if (!*root || !strv_has(paths, marker)) /* a package is no root */
                add_root(&layout, paths, changed, root);
        }
    }
    if (strv_has(layout.modules, "flashinfer/")) /* its kernels, prebuilt */
        strv_add_once(&layout.modules, "flashinfer_jit_cache/");
    return layout;
}

void python_layout_add_name(PythonLayout *layout, const char *packaging)
{
    g_autoptr(GRegex) regex = g_regex_new(NAME, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autofree char *name = capture(regex, packaging);
    g_autofree char *package = name ? g_strconcat(g_strdelimit(name, "-", '_'), "/", NULL) : NULL;
    if (package)
        strv_add_once(&layout->modules, package);
}

void python_layout_clear(PythonLayout *layout)
{
    g_clear_pointer(&layout->roots, g_strfreev);
    g_clear_pointer(&layout->modules, g_strfreev);
}
