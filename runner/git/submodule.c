/* A tree "pins" a submodule at a commit. That commit comes from the user's copy of the submodule if
 * it is there, whatever the copy has checked out, and otherwise from the submodule's remote. */
#include "runner/git/internal.h"

#include "util/list.h"
#include "util/own.h"
#include "util/text.h"

#define GITMODULES_LIMIT (4 * MEBIBYTE)

/* libgit2 parses settings only from a file. */
static Facts *declarations_read(Repository *parent, git_tree *tree, GError **error)
{
    g_autofree char *file = g_build_filename(git_repository_path(parent->own), "gitmodules", NULL);
    g_autoptr(GString) text = NULL;
    g_autoptr(git_config) config = NULL;
    bool read = tree_read(parent, tree, ".gitmodules", GITMODULES_LIMIT, &text, error) &&
                (!text || (own_write(file, text->str, text->len, error) &&
                           succeeds(git_config_open_ondisk(&config, file), error)));
    return read ? settings_matching(config, "^submodule\\..+\\.(path|url|update)$") : NULL;
}

static char *declared_name(const Facts *declarations, const char *path)
{
    FOR_EACH (Fact, fact, declarations) {
        const char *name = fact->name + strlen("submodule.");
        if (g_str_has_suffix(name, ".path") && g_str_equal(fact->value, path))
            return g_strndup(name, strlen(name) - strlen(".path"));
    }
    return NULL;
}

static bool is_relative(const char *url)
{
    return g_str_has_prefix(url, "./") || g_str_has_prefix(url, "../");
}

/* "../zlib" is relative to the parent's remote, or to its folder if it has none. */
static char *absolute_url(const Repository *parent, const char *url)
{
    const char *base = parent->url ? parent->url : parent->root->directory;
    if (!base || !is_relative(url))
        return g_strdup(url);
    GString *whole = g_string_new(base);
    if (!g_str_has_suffix(base, "/"))
        g_string_append_c(whole, '/');
    for (; is_relative(url); url = strchr(url, '/') + 1) {
        size_t end = whole->len - 1;
        while (end > 0 && !strchr("/:", whole->str[end - 1]))
            end--;
        if (g_str_has_prefix(url, "../") && end > 0)
            g_string_truncate(whole, end);
    }
    return g_string_free(g_string_append(whole, url), FALSE);
}

/* The user's clone of a submodule: in its folder or, failing that, under .git/modules. */
static git_repository *users_copy(git_repository *parent, const char *path, const char *name)
{
    git_repository *copy = NULL;
    if (git_repository_workdir(parent)) {
        g_autofree char *folder = g_build_filename(git_repository_workdir(parent), path, NULL);
        git_repository_open_ext(&copy, folder, GIT_REPOSITORY_OPEN_NO_SEARCH, NULL);
    }
    const char *homes[] = {git_repository_path(parent), git_repository_commondir(parent)};
    for (size_t i = 0; name && !copy && i < G_N_ELEMENTS(homes); i++) {
        g_autofree char *folder = g_build_filename(homes[i], "modules", name, NULL);
        git_repository_open_bare(&copy, folder);
    }
    return copy;
}

Repository *submodule_open(Repository *parent, const char *path, const char *name, GError **error)
{
    Repository *submodule = g_hash_table_lookup(parent->submodules, path);
    if (submodule)
        return submodule;
    git_repository *copy = parent->user ? users_copy(parent->user, path, name) : NULL;
    submodule = repository_new(copy, parent, path, error);
    if (submodule)
        g_hash_table_insert(parent->submodules, g_strdup(path), submodule);
    return submodule;
}

/* Tries each URL in turn. The user's comes first, but a commit may declare a newer one. */
static bool fetch_pin(Repository *submodule, GStrv urls, const git_oid *pin, GError **error)
{
    for (GStrv url = urls; url && *url; url++) {
        g_free(submodule->url);
        submodule->url = g_strdup(*url);
        if (fetch_commits(submodule, (char *[]){hex(pin), NULL}, 1, url[1] ? NULL : error))
            return true;
    }
    return !urls && fail(error, "no URL is declared for it");
}

void repository_choose_submodules(Repository *repository, char *const *globs)
{
    g_strfreev(repository->chosen);
    repository->chosen = g_strdupv((char **)globs);
}

/* Whether the glob names the submodule, a folder around it, or something inside. */
static bool leads_to(const char *glob, const char *path)
{
    for (const char *slash = strchr(glob, '/'); slash; slash = strchr(slash + 1, '/')) {
        g_autofree char *folder = g_strndup(glob, slash - glob);
        if (g_pattern_match_simple(folder, path))
            return true;
    }
    return path_matches_one(glob, path);
}

static bool is_chosen(const Repository *parent, const char *path)
{
    g_autofree char *whole = g_strconcat(parent->prefix, path, NULL);
    FOR_EACH_TEXT (glob, parent->root->chosen) {
        if (leads_to(glob, whole))
            return true;
    }
    return !parent->root->chosen;
}

bool submodule_load(Repository *parent, git_tree *tree, const char *path, const git_oid *pin,
                    Repository **submodule, git_tree **pinned, GError **error)
{
    if (!is_chosen(parent, path))
        return true;
    g_autoptr(Facts) declarations = declarations_read(parent, tree, error);
    g_autofree char *name = declared_name(declarations, path);
    *submodule = declarations ? submodule_open(parent, path, name, error) : NULL;
    if (!*submodule)
        return false;

    g_autofree char *url_key = g_strconcat("submodule.", name, ".url", NULL);
    g_autofree char *update_key = g_strconcat("submodule.", name, ".update", NULL);
    g_autofree char *configured = name ? setting_get(parent->user, url_key) : NULL;
    const char *known[] = {(*submodule)->url, configured, facts_get(declarations, url_key)};
    g_auto(GStrv) urls = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++) {
        g_autofree char *url = known[i] ? absolute_url(parent, known[i]) : NULL;
        if (url)
            strv_add_once(&urls, url);
    }

    if (!object_exists(*submodule, pin)) {
        bool optional = !name || g_strcmp0(facts_get(declarations, update_key), "none") == 0;
        if (optional && !(*submodule)->user)
            return true;
        if (!fetch_pin(*submodule, urls, pin, error))
            return fail_within(error,
                               "submodule %s%s lacks commit %s (run `git submodule update --init "
                               "--recursive`, then `git -C %s%s fetch origin %s`): ",
                               parent->prefix, path, hex(pin), parent->prefix, path, hex(pin));
    }
    *pinned = tree_load(*submodule, pin, error);
    return *pinned != NULL;
}
