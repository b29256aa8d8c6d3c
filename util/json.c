#include "util/json.h"

#include "util/file.h"
#include "util/secrets.h"
#include "util/text.h"

#include <math.h>

static size_t count_of(const char *set, const char *start, const char *end)
{
    size_t count = 0;
    for (const char *c = start; (c = strpbrk(c, set)) && c < end; c++)
        count++;
    return count;
}

bool json_check_size(const char *text, GError **error)
{
    return count_of(",[{", text, text + strlen(text)) <= JSON_MOST_VALUES ||
           fail(error, "the JSON holds more than the limit of %d values", JSON_MOST_VALUES);
}

cJSON *json_parse(const char *text, GError **error)
{
    if (!json_check_size(text, error))
        return fail_within(error, "line 1: "), NULL;
    const char *end = text;
    cJSON *document = cJSON_ParseWithOpts(text, &end, true);
    if (document)
        return document;

    size_t line = 1 + count_of("\n", text, end);
    /* The text may be a program's log, so it is masked, and kept out of the error's first line. */
    g_autofree char *rest = g_strndup(end, MIN(strcspn(end, "\n"), 4096));
    g_autofree char *masked = secrets_mask(rest);
    g_autofree char *near = g_utf8_make_valid(masked, (gssize)strnlen(masked, 30));
    if (*near)
        fail(error, "line %zu: not valid JSON (or nested over %d deep)\nat `%s`", line,
             CJSON_NESTING_LIMIT, near);
    else
        fail(error, "line %zu: the JSON ends too early", line);
    return NULL;
}

const cJSON *json_get(const cJSON *object, const char *name)
{
    return cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, name) : NULL;
}

const char *json_get_text(const cJSON *object, const char *name)
{
    return cJSON_GetStringValue(json_get(object, name));
}

double json_get_number(const cJSON *object, const char *name)
{
    return cJSON_GetNumberValue(json_get(object, name));
}

cJSON *json_text(const char *text)
{
    if (!text)
        return cJSON_CreateNull();
    g_autofree char *masked = text_mask(text);
    g_autofree char *valid = g_utf8_make_valid(masked, -1);
    return cJSON_CreateString(valid);
}

cJSON *json_number(double value)
{
    if (!isfinite(value))
        return cJSON_CreateNull();
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(digits, sizeof digits, "%.15g", value);
    if (g_ascii_strtod(digits, NULL) != value)
        g_ascii_dtostr(digits, sizeof digits, value);
    return cJSON_CreateRaw(digits);
}

cJSON *json_time(gint64 unix_seconds)
{
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc(unix_seconds);
    g_autofree char *text = time ? g_date_time_format_iso8601(time) : NULL;
    return json_text(text);
}

cJSON *json_add_item(cJSON *list)
{
    cJSON *item = cJSON_CreateObject();
    cJSON_AddItemToArray(list, item);
    return item;
}

void json_drop_blanks(cJSON *object)
{
    for (cJSON *member = object->child, *next; member; member = next) {
        next = member->next;
        if (cJSON_IsNull(member) || cJSON_IsFalse(member) ||
            ((cJSON_IsObject(member) || cJSON_IsArray(member)) && !member->child))
            cJSON_Delete(cJSON_DetachItemViaPointer(object, member));
    }
}

char *json_print(const cJSON *document)
{
    g_autofree char *printed = cJSON_Print(document);
    return g_strconcat(printed, "\n", NULL);
}

bool json_write(const cJSON *document, const char *path, GError **error)
{
    g_autofree char *text = json_print(document);
    return file_write(path, text, strlen(text), error);
}
