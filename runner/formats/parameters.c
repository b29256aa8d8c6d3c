#include "runner/formats/parameters.h"

#include "util/list.h"
#include "util/text.h"

#define LONGEST_JOINED 1000

static char *canonical(const char *value)
{
    static const char *const spellings[][2] = {
        {"true", "1"}, {"false", "0"}, {"null", ""}, {"n/a", ""}, {"infinity", "inf"}};
    if (g_str_equal(value, "None")) /* Python's; "none" is a choice like any other */
        return g_strdup("");
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++) {
        if (g_ascii_strcasecmp(value, spellings[i][0]) == 0)
            return g_strdup(spellings[i][1]);
    }
    const char *point = value + strspn(value, "-0123456789");
    bool whole = point > value && *point == '.' && !point[1 + strspn(point + 1, "0")];
    return whole ? g_strndup(value, point - value) : g_strdup(value);
}

bool parameters_add(Facts *parameters, const char *name, const char *value, GError **error)
{
    if (!*value)
        return true;
    if (parameters->len >= MOST_PARAMETERS)
        return fail(error, "a case has more than the limit of %d parameters", MOST_PARAMETERS);
    g_autofree char *spelled = canonical(value);
    const char *earlier = facts_get(parameters, name);
    if (!*spelled || g_strcmp0(earlier, spelled) == 0)
        return true;
    if (earlier && strlen(earlier) > LONGEST_JOINED)
        return fail(error, "`%s` is given too many times", name);
    facts_printf(parameters, name, "%s%s%s", earlier ? earlier : "", earlier ? "+" : "", spelled);
    return true;
}

bool parameters_add_json(Facts *parameters, const char *name, const cJSON *value, GError **error)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_autofree char *printed = value && value->child ? cJSON_PrintUnformatted(value) : NULL;
    const char *text = printed ? printed : cJSON_GetStringValue(value);
    if (cJSON_IsBool(value))
        text = cJSON_IsTrue(value) ? "1" : "0";
    if (value && cJSON_IsNumber(value))
        text = g_ascii_formatd(digits, sizeof digits, "%.15g", value->valuedouble);
    return !text || parameters_add(parameters, name, text, error);
}

Facts *parameters_of(const cJSON *object, GError **error)
{
    g_autoptr(Facts) parameters = facts_new();
    FOR_EACH_JSON (member, object) {
        g_autofree char *name = g_ascii_strdown(member->string, -1);
        if (!member->child && !parameters_add_json(parameters, name, member, error))
            return NULL;
    }
    return g_steal_pointer(&parameters);
}

Facts *parameters_select(const Facts *record, char *const *excluded)
{
    Facts *selected = facts_new();
    FOR_EACH (const Fact, fact, record) {
        g_autofree char *setting = g_strconcat(fact->name, "=", fact->value, NULL);
        if (!text_matches(excluded, fact->name) && !strv_has(excluded, setting))
            facts_set(selected, fact->name, fact->value);
    }
    return selected;
}

void parameters_describe(const Facts *parameters, const Setting *settings, GString *name)
{
    for (char separator = '/'; settings->name; settings++) {
        const char *value = facts_get(parameters, settings->name);
        if (!value || g_str_equal(value, settings->usual ? settings->usual : "0"))
            continue;
        g_string_append_printf(name, "%c%s=%s", separator, settings->label, value);
        separator = ',';
    }
}

static bool is_listed(const Setting *settings, const char *name)
{
    while (settings->name && !g_str_equal(settings->name, name))
        settings++;
    return settings->name;
}

void parameters_describe_others(const Facts *parameters, const Setting *settings, GString *name)
{
    g_autoptr(GPtrArray) others = g_ptr_array_new_with_free_func(g_free);
    FOR_EACH (const Fact, fact, parameters) {
        if (!is_listed(settings, fact->name) && !g_str_equal(fact->value, "0"))
            g_ptr_array_add(others, g_strconcat(fact->name, "=", fact->value, NULL));
    }
    g_ptr_array_sort(others, list_by_text);
    for (guint i = 0; i < others->len; i++)
        g_string_append(g_string_append_c(name, i ? ',' : '/'), others->pdata[i]);
}
