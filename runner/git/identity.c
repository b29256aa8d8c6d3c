/* A project's name and web page, from the URL of its origin. No credentials are kept in either. */
#include "runner/git/internal.h"

static char *replace(const char *text, const char *pattern, const char *replacement)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    return g_regex_replace(regex, text, -1, 0, replacement, 0, NULL);
}

char *url_without_credentials(const char *url)
{
    /* The user name of an SSH URL is no secret, and is needed to connect. */
    g_autofree char *anonymous =
        replace(url, "^(?!ssh://[^:@]*@)([\\w+.-]+://)(?:[^/]*|[^/:@]+:(?!\\d*/)[^@]*)@", "\\1");
    return replace(anonymous, "^([\\w+.-]+://[^?]*)\\?.*", "\\1");
}

char *repository_identity(const char *folder)
{
    g_autoptr(git_repository) git = user_repository_open(folder, NULL);
    if (!git)
        return NULL;
    g_autofree char *url = origin_url(git);
    if (url)
        return url_without_credentials(url);
    return replace(git_repository_commondir(git), "(/\\.git)?/$", "");
}

char *repository_web_url(const char *identity)
{
    g_autofree char *secure =
        replace(identity, "^(?:ssh://(?:[^@/]*@)?([^:/]+)(?::\\d+)?/|[^@/]+@([^:/]+):/?)",
                "https://\\1\\2/");
    return g_regex_match_simple("^https?://", secure, G_REGEX_RAW, 0)
               ? replace(secure, "(\\.git)?/*$", "")
               : NULL;
}
