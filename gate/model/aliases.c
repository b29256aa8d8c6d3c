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

static bool rename_once(GString *id, const Fact *alias)
{
    const char *at = find_parts(id->str, alias->name);
    bool extended = find_parts(alias->value, alias->name) && find_parts(id->str, alias->value);
    if (!at || extended) /* under `sort: sort/stable`, the new name holds the old */
        return false;
    gssize position = at - id->str;
    g_string_erase(id, position, (gssize)strlen(alias->name));
    g_string_insert(id, position, alias->value);
    return true;
}

char *aliases_rename(const Facts *aliases, const char *id)
{
    GString *renamed = g_string_new(id);
    bool changed = true;
    for (guint pass = 0; changed && aliases && pass < aliases->len; pass++) {
        changed = false; /* a chain of renames may be listed in any order */
        FOR_EACH (const Fact, alias, aliases)
            changed |= rename_once(renamed, alias);
    }
    return g_string_free(renamed, FALSE);
}
