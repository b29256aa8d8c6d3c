#include "runner/formats/scan.h"

/* NULL if the pattern has no such group, or it took nothing but spaces. */
static char *captured(const GMatchInfo *match, const char *group)
{
    g_autofree char *text = g_match_info_fetch_named(match, group);
    return text && *g_strstrip(text) ? g_steal_pointer(&text) : NULL;
}

static size_t indent_of(const GMatchInfo *match)
{
    int start = 0;
    g_match_info_fetch_named_pos(match, "name", &start, NULL);
    const char *text = g_match_info_get_string(match), *at = text + start;
    while (at > text && (at[-1] == ' ' || at[-1] == '\t'))
        at--;
    return strspn(at, " \t");
}

static bool read_match(const GMatchInfo *match, MatchReader *read, void *data, GError **error)
{
    g_autofree char *value = captured(match, "value"), *unit = captured(match, "unit");
    g_autofree char *name = captured(match, "name");
    return read(&(Match){value ? value : "", unit, name, name ? indent_of(match) : 0}, data, error);
}

bool scan_pattern(const char *text, const char *pattern, MatchReader *read, void *data,
                  GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(GRegex) regex = g_regex_new(pattern, CONFIG_PATTERN_FLAGS, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    bool found = g_regex_match_full(regex, text, -1, 0, 0, &match, &cause);
    while (found && read_match(match, read, data, &cause))
        found = g_match_info_next(match, &cause);
    return !cause || fail(error, "%s", cause->message);
}
