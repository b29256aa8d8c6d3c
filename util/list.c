#include "util/list.h"

GPtrArray *list_of(void *item)
{
    GPtrArray *list = g_ptr_array_new();
    g_ptr_array_add(list, item);
    return list;
}

bool strv_has(char *const *strv, const char *text)
{
    return strv && g_strv_contains((const char *const *)strv, text);
}

int strv_find(const char *const *strv, const char *text)
{
    for (int i = 0; text && strv[i]; i++) {
        if (g_ascii_strcasecmp(strv[i], text) == 0)
            return i;
    }
    return -1;
}

void strv_add(GStrv *strv, const char *text)
{
    guint length = *strv ? g_strv_length(*strv) : 0;
    *strv = g_renew(char *, *strv, length + 2);
    (*strv)[length] = g_strdup(text);
    (*strv)[length + 1] = NULL;
}

void strv_add_once(GStrv *strv, const char *text)
{
    if (!strv_has(*strv, text))
        strv_add(strv, text);
}

char *strv_summary(char *const *strv, guint most)
{
    GString *summary = g_string_new(NULL);
    guint count = 0;
    FOR_EACH_TEXT (text, strv) {
        if (++count <= most)
            g_string_append_printf(summary, "%s%s", count > 1 ? ", " : "", text);
    }
    if (count > most)
        g_string_append_printf(summary, " and %u more", count - most);
    return g_string_free(summary, FALSE);
}

char *list_join(const GPtrArray *texts, const char *between)
{
    GString *joined = g_string_new(NULL);
    for (guint i = 0; i < texts->len; i++)
        g_string_append_printf(joined, "%s%s", i ? between : "", (char *)texts->pdata[i]);
    return g_string_free(joined, FALSE);
}

GPtrArray *list_group(const GPtrArray *items, char *(*key_of)(const void *item))
{
    GPtrArray *groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) by_key = table_by_text(NULL);
    FOR_EACH (void, item, items) {
        char *key = key_of(item);
        if (!key)
            continue;
        GPtrArray *group = g_hash_table_lookup(by_key, key);
        if (!group)
            g_ptr_array_add(groups, group = g_ptr_array_new());
        g_hash_table_insert(by_key, key, group);
        g_ptr_array_add(group, item);
    }
    return groups;
}

int list_by_text(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

bool strv_equal(char *const *a, char *const *b)
{
    return strv_empty(a) || strv_empty(b)
               ? strv_empty(a) == strv_empty(b)
               : g_strv_equal((const char *const *)a, (const char *const *)b);
}
