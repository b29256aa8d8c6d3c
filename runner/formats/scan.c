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
    g_autoptr(GString) digits = g_string_new(NULL);
    for (const char *c = text; c && *c; c++) {
        bool separator = *c == ',' && *text != '0' && strspn(c + 1, "0123456789") == 3;
        if (!separator)
            g_string_append_c(digits, *c);
    }
    return scan_number(digits->str);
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
