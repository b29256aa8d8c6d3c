#include "runner/git/internal.h"

char *setting_get(git_repository *git, const char *name)
{
    g_autoptr(git_config) config = NULL;
    g_auto(git_buf) value = {0};
    bool found = git && git_repository_config(&config, git) == 0 &&
                 git_config_get_string_buf(&value, config, name) == 0 && value.size > 0;
    return found ? g_strdup(value.ptr) : NULL;
}

/* The matching is GLib's: libgit2 1.5 leaks 20 kB for each name that it fails to match. */
Facts *settings_matching(git_config *config, const char *pattern)
{
    Facts *settings = facts_new();
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(git_config_iterator) entries = NULL;
    if (!config || git_config_iterator_new(&entries, config) < 0)
        return settings;
    for (git_config_entry *entry; git_config_next(&entry, entries) == 0;) {
        if (g_regex_match(regex, entry->name, 0, NULL))
            facts_append(settings, entry->name, entry->value ? entry->value : "true");
    }
    return settings;
}

Facts *local_settings(git_repository *git, const char *pattern)
{
    g_autoptr(git_config) all = NULL;
    g_autoptr(git_config) local = NULL;
    if (git && git_repository_config(&all, git) == 0)
        git_config_open_level(&local, all, GIT_CONFIG_LEVEL_LOCAL);
    return settings_matching(local, pattern);
}

char *origin_url(git_repository *git)
{
    g_autoptr(Facts) remotes = local_settings(git, "^remote\\..+\\.url$");
    const Fact *only = remotes->len == 1 ? remotes->pdata[0] : NULL;
    const char *url = only ? only->value : facts_get(remotes, "remote.origin.url");
    if (!url || strchr(url, ':'))
        return g_strdup(url);
    const char *tree = git_repository_workdir(git);
    return g_canonicalize_filename(url, tree ? tree : git_repository_path(git));
}
