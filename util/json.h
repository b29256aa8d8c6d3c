/* What cJSON lacks: errors with a line, whole-document parsing, and numbers that round-trip. */
#pragma once

#include "util/error.h"

#include <cJSON.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(cJSON, cJSON_Delete)

/* cJSON spends about 100 bytes on a value, and a value can be as short as "0,". */
#define JSON_MOST_VALUES 8000000

/* Fails if the text holds more values than json_parse takes. */
bool json_check_size(const char *text, GError **error);

/* One document and nothing after it. Errors begin "line N:". */
cJSON *json_parse(const char *text, GError **error);

/* Case-sensitive members. Each gives NULL or NaN if the member is absent or of another type, or if
 * `object` is NULL, so that look-ups can be chained. */
const cJSON *json_get(const cJSON *object, const char *name);
const char *json_get_text(const cJSON *object, const char *name);
double json_get_number(const cJSON *object, const char *name);

/* Declares `const cJSON *item` for each item of a list or member of an object, which may be NULL.
 */
#define FOR_EACH_JSON(item, parent)                                                                \
    for (const cJSON *item = json_first(parent); item; item = item->next)

static inline const cJSON *json_first(const cJSON *parent)
{
    return parent ? parent->child : NULL;
}

/* Values for writing. NULL text and numbers that are not finite become null. */
cJSON *json_text(const char *text);
cJSON *json_number(double value);
cJSON *json_time(gint64 unix_seconds);

/* Each adds such a value to an object, under a name that is a constant. */
#define json_add_text(object, name, text) cJSON_AddItemToObjectCS(object, name, json_text(text))
#define json_add_number(object, name, value)                                                       \
    cJSON_AddItemToObjectCS(object, name, json_number(value))

/* Appends an empty object to a list, and returns that object. */
cJSON *json_add_item(cJSON *list);

/* Takes out an object's members that are null, false or empty. */
void json_drop_blanks(cJSON *object);

/* Indented, and ending in a newline. */
char *json_print(const cJSON *document);

/* Writes that text through file_write. */
bool json_write(const cJSON *document, const char *path, GError **error);
