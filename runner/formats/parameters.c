#include "runner/formats/parameters.h"

#include "util/list.h"
#include "util/text.h"

#define LONGEST_JOINED 1000

static char *canonical(const char *value)
{
    static const char *const spellings[][2] = {
        {"true", "1"}, {"false", "0"}, {"none", ""}, {"null", ""}, {"n/a", ""}};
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

bool parameters_add_members(Facts *parameters, const cJSON *object, GError **error)
{
    if (!cJSON_IsObject(object))
        return true;
    const cJSON *member;
    cJSON_ArrayForEach (member, object) {
        char digits[G_ASCII_DTOSTR_BUF_SIZE];
        const char *value = cJSON_IsString(member) ? member->valuestring : "";
        if (cJSON_IsBool(member))
            value = cJSON_IsTrue(member) ? "1" : "0";
        if (cJSON_IsNumber(member))
            value = g_ascii_formatd(digits, sizeof digits, "%.15g", member->valuedouble);
        if (!parameters_add(parameters, member->string, value, error))
            return false;
    }
    return true;
}

Facts *parameters_select(const Facts *record, char *const *excluded)
{
    Facts *selected = facts_new();
    FOR_EACH (const Fact, fact, record) {
        if (!text_matches(excluded, fact->name))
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
