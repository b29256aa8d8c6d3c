#include "runner/formats/scan.h"

#include <math.h>

char *scan_line(char **rest)
{
    char *line = strsep(rest, "\n");
    return line ? g_strstrip(line) : NULL;
}

double scan_number(const char *text)
{
    if (!text)
        return NAN;
    char *end;
    double number = g_ascii_strtod(text, &end);
    return end > text && !end[strspn(end, " \t")] ? number : NAN;
}

double scan_grouped_number(const char *text)
{
    if (!text || !strchr(text, ','))
        return scan_number(text);
    const char *first = text + strspn(text, " +-"), *rest = first + strspn(first, G_CSET_DIGITS);
    if (rest == first || rest > first + 3 || *first == '0')
        return NAN;
    g_autoptr(GString) digits = g_string_new_len(text, rest - text);
    for (; *rest == ',' && strspn(rest + 1, G_CSET_DIGITS) == 3; rest += 4)
        g_string_append_len(digits, rest + 1, 3);
    return scan_number(g_string_append(digits, rest)->str);
}

double scan_json_number(const cJSON *value)
{
    return cJSON_IsNumber(value) ? value->valuedouble : scan_number(cJSON_GetStringValue(value));
}

const char *scan_json_text(const cJSON *object, const char *member, const char *otherwise)
{
    const char *text = json_get_text(object, member);
    return text ? text : otherwise;
}
