#include "gate/model/aliases.h"

#include "util/list.h"

static bool is_boundary(char c)
{
    return c == '\0' || c == '/' || c == ':';
}

static const char *find_parts(const char *id, const char *parts)
{
    for (const char *at = id; *parts && (at = strstr(at, parts)); at++) {
        if ((at == id || is_boundary(at[-1])) && is_boundary(at[strlen(parts)]))
            return at;
    }
    return NULL;
}

static bool rename_once(GString *id, const char *from, const char *to)
{
    const char *at = find_parts(id->str, from);
    /* Under `sort: sort/stable`, an id that has the new name still holds the old one. */
    bool renamed_already = find_parts(to, from) && find_parts(id->str, to);
    if (!at || renamed_already)
        return false;
    gssize position = at - id->str;
    g_string_erase(id, position, (gssize)strlen(from));
    g_string_insert(id, position, to);
    return true;
}

static char *follow(const Facts *aliases, const char *id, bool backwards)
{
    GString *renamed = g_string_new(id);
    bool changed = true;
    for (guint pass = 0; changed && aliases && pass < aliases->len; pass++) {
        changed = false; /* a chain of renames may be listed in any order */
        FOR_EACH (const Fact, alias, aliases)
            changed |= backwards ? rename_once(renamed, alias->value, alias->name)
                                 : rename_once(renamed, alias->name, alias->value);
    }
    return g_string_free(renamed, FALSE);
}

char *aliases_rename(const Facts *aliases, const char *id)
{
    return follow(aliases, id, false);
}

char *aliases_undo(const Facts *aliases, const char *id)
{
    return follow(aliases, id, true);
}
