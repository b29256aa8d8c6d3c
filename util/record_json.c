/* A record to JSON and back. */
#include "util/record.h"

#include "util/facts.h"
#include "util/list.h"

#include <math.h>

#define LARGEST_INTEGER 0x1p53

static cJSON *write_list(const Field *field, const void *slot)
{
    cJSON *list = cJSON_CreateArray();
    if (field->type == FIELD_TEXTS) {
        FOR_EACH_TEXT (text, *(const GStrv *)slot)
            cJSON_AddItemToArray(list, json_text(text));
    } else if (field->type == FIELD_RECORDS) {
        FOR_EACH (const void, record, *(GPtrArray *const *)slot)
            record_write(field->record, record, json_add_item(list));
    } else {
        const GArray *array = *(GArray *const *)slot;
        for (guint i = 0; array && i < array->len; i++)
            cJSON_AddItemToArray(list,
                                 field->type == FIELD_NUMBERS
                                     ? json_number(g_array_index(array, double, i))
                                     : json_text(field->choices[g_array_index(array, int, i)]));
    }
    return list;
}

static cJSON *write_facts(const Facts *facts)
{
    cJSON *object = cJSON_CreateObject();
    FOR_EACH (const Fact, fact, facts) {
        g_autofree char *name = g_utf8_make_valid(fact->name, -1);
        cJSON_AddItemToObject(object, name, json_text(fact->value));
    }
    return object;
}

static cJSON *write_field(const Field *field, const void *slot)
{
    switch (field->type) {
    case FIELD_TEXT:
        return json_text(*(char *const *)slot);
    case FIELD_FLAG:
        return cJSON_CreateBool(*(const bool *)slot);
    case FIELD_INTEGER:
        return json_number((double)*(const gint64 *)slot);
    case FIELD_TIME:
        return *(const gint64 *)slot ? json_time(*(const gint64 *)slot) : cJSON_CreateNull();
    case FIELD_NUMBER:
        return json_number(*(const double *)slot);
    case FIELD_CHOICE:
        return json_text(field->choices[*(const int *)slot]);
    case FIELD_FACTS:
        return write_facts(*(Facts *const *)slot);
    case FIELD_RECORD:
        return record_write(field->record, slot, cJSON_CreateObject());
    default:
        return write_list(field, slot);
    }
}

cJSON *record_write_without(const char *left_out, const RecordType *type, const void *record,
                            cJSON *object)
{
    for (const Field *field = type->fields; field->name; field++) {
        if (g_strcmp0(field->name, left_out) != 0)
            cJSON_AddItemToObjectCS(object, field->name,
                                    write_field(field, G_STRUCT_MEMBER_P(record, field->offset)));
    }
    return object;
}

static bool read_text(char **text, const cJSON *value, GError **error)
{
    if (!cJSON_IsString(value))
        return fail(error, "expected text");
    *text = g_utf8_make_valid(value->valuestring, -1);
    return true;
}

static bool read_number(double *number, const cJSON *value, GError **error)
{
    *number = cJSON_GetNumberValue(value);
    return isfinite(*number) || cJSON_IsNull(value) || fail(error, "expected a number");
}

static bool read_integer(gint64 *integer, const cJSON *value, GError **error)
{
    double number = cJSON_GetNumberValue(value);
    if (number != floor(number) || fabs(number) > LARGEST_INTEGER)
        return fail(error, "expected a whole number");
    *integer = (gint64)number;
    return true;
}

static bool read_time(gint64 *seconds, const cJSON *value, GError **error)
{
    g_autoptr(GDateTime) time =
        cJSON_IsString(value) ? g_date_time_new_from_iso8601(value->valuestring, NULL) : NULL;
    if (!time)
        return fail(error, "expected an ISO 8601 time");
    *seconds = g_date_time_to_unix(time);
    return true;
}

static bool read_choice(const Field *field, int *choice, const cJSON *value, GError **error)
{
    for (*choice = 0; field->choices[*choice]; ++*choice) {
        if (g_strcmp0(field->choices[*choice], cJSON_GetStringValue(value)) == 0)
            return true;
    }
    g_autofree char *all = g_strjoinv(", ", (GStrv)field->choices);
    return fail(error, "expected one of %s", all);
}

static bool read_facts(Facts *facts, const cJSON *object, GError **error)
{
    if (!cJSON_IsObject(object))
        return fail(error, "expected an object");
    g_autoptr(GHashTable) seen = table_by_text(NULL);
    FOR_EACH_JSON (member, object) {
        g_autofree char *name = g_utf8_make_valid(member->string, -1);
        g_autofree char *text = NULL;
        if (!read_text(&text, member, error))
            return false;
        if (!g_hash_table_add(seen, g_strdup(name)))
            return fail(error, "`%s` comes twice", name);
        facts_append(facts, name, text);
    }
    return true;
}

static bool read_element(const Field *field, void *slot, int index, const cJSON *value,
                         GError **error)
{
    if (field->type == FIELD_TEXTS)
        return read_text(&(*(GStrv *)slot)[index], value, error);
    if (field->type == FIELD_RECORDS)
        return record_read(field->record, record_append(*(GPtrArray **)slot, field->record), value,
                           error);
    GArray *array = g_array_set_size(*(GArray **)slot, index + 1);
    if (field->type == FIELD_NUMBERS)
        return read_number(&g_array_index(array, double, index), value, error);
    return read_choice(field, &g_array_index(array, int, index), value, error);
}

static bool read_list(const Field *field, void *slot, const cJSON *list, GError **error)
{
    if (!cJSON_IsArray(list))
        return fail(error, "expected a list");
    if (field->type == FIELD_TEXTS) {
        g_strfreev(*(GStrv *)slot);
        *(GStrv *)slot = g_new0(char *, cJSON_GetArraySize(list) + 1);
    }
    int index = 0;
    FOR_EACH_JSON (value, list) {
        if (!read_element(field, slot, index++, value, error))
            return fail_within(error, "item %d: ", index);
    }
    return true;
}

static bool read_field(const Field *field, void *slot, const cJSON *value, GError **error)
{
    if (!value || cJSON_IsNull(value))
        return !field->required || fail(error, "missing");
    switch (field->type) {
    case FIELD_TEXT:
        return read_text(slot, value, error);
    case FIELD_FLAG:
        *(bool *)slot = cJSON_IsTrue(value);
        return cJSON_IsBool(value) || fail(error, "expected true or false");
    case FIELD_INTEGER:
        return read_integer(slot, value, error);
    case FIELD_TIME:
        return read_time(slot, value, error);
    case FIELD_NUMBER:
        return read_number(slot, value, error);
    case FIELD_CHOICE:
        return read_choice(field, slot, value, error);
    case FIELD_FACTS:
        return read_facts(*(Facts **)slot, value, error);
    case FIELD_RECORD:
        return record_read(field->record, slot, value, error);
    default:
        return read_list(field, slot, value, error);
    }
}

bool record_read(const RecordType *type, void *record, const cJSON *object, GError **error)
{
    if (!cJSON_IsObject(object))
        return fail(error, "expected an object");
    for (const Field *field = type->fields; field->name; field++) {
        void *slot = G_STRUCT_MEMBER_P(record, field->offset);
        if (!read_field(field, slot, json_get(object, field->name), error))
            return fail_within(error, "%s: ", field->name);
    }
    return true;
}
