#include "config/schema.h"

#include "config/keys.h"

#define SCALAR "{\"type\": [\"string\", \"number\", \"boolean\"]}"
#define SCALARS "{\"anyOf\": [" SCALAR ", {\"type\": \"array\", \"items\": " SCALAR "}]}"
#define SCALAR_MAP "{\"type\": \"object\", \"additionalProperties\": " SCALAR "}"

static const char *const plain_schemas[] = {
    [KEY_TEXT] = SCALAR,
    [KEY_NAME] = "{\"type\": [\"string\", \"number\"], \"pattern\": \"^[^/:]+$\"}",
    [KEY_PATTERN] = "{\"type\": \"string\"}",
    [KEY_FLAG] = "{\"type\": \"boolean\"}",
    [KEY_COUNT] = "{\"type\": \"integer\"}",
    [KEY_NUMBER] = "{\"type\": [\"number\", \"string\"]}",
    [KEY_PERCENT] = "{\"anyOf\": [{\"type\": \"string\", \"pattern\": \"%$\"}, {\"const\": 0}]}",
    [KEY_DURATION] = "{\"type\": [\"string\", \"number\"]}",
    [KEY_TEXTS] = SCALARS,
    [KEY_PATHS] = SCALARS,
    [KEY_PATTERNS] = SCALARS,
    [KEY_MAP] = SCALAR_MAP,
    [KEY_ENV] = SCALAR_MAP,
    [KEY_THRESHOLDS] = "{\"anyOf\": [" SCALARS ", " SCALAR_MAP "]}",
    [KEY_LIMITS] = SCALAR_MAP,
    [KEY_PLACES] = "{\"anyOf\": [" SCALARS ", " SCALAR_MAP "]}",
};

static cJSON *section_schema(const Section *section);
static cJSON *key_schema(const Key *key);

static cJSON *container(const char *type, const char *member, cJSON *content)
{
    cJSON *schema = cJSON_CreateObject();
    cJSON_AddStringToObject(schema, "type", type);
    cJSON_AddItemToObject(schema, member, content);
    return schema;
}

static cJSON *either(cJSON *one, cJSON *other)
{
    cJSON *schema = cJSON_CreateObject();
    cJSON *options = cJSON_AddArrayToObject(schema, "anyOf");
    cJSON_AddItemToArray(options, one);
    cJSON_AddItemToArray(options, other);
    return schema;
}

static cJSON *choices_schema(const char *const *choices)
{
    cJSON *schema = cJSON_CreateObject();
    cJSON *values = cJSON_AddArrayToObject(schema, "enum");
    for (; *choices; choices++) {
        cJSON *literal = cJSON_Parse(*choices); /* YAML reads true and false as JSON does */
        cJSON_AddItemToArray(values, literal ? literal : json_text(*choices));
    }
    return schema;
}

static cJSON *set_schema(const char *const *choices)
{
    return either(
        cJSON_Parse(plain_schemas[KEY_FLAG]),
        either(choices_schema(choices), container("array", "items", choices_schema(choices))));
}

static cJSON *named_schema(const Section *section)
{
    cJSON *shorthand = key_schema(section_key(section, section->shorthand));
    cJSON *listed = section_schema(section);
    cJSON_AddItemToObject(cJSON_GetObjectItem(listed, "properties"), "name", cJSON_Parse(SCALAR));
    return either(
        container("object", "additionalProperties", either(shorthand, section_schema(section))),
        container("array", "items", listed));
}

static cJSON *key_schema(const Key *key)
{
    cJSON *schema = key->type == KEY_SET       ? set_schema(key->choices)
                    : key->choices             ? choices_schema(key->choices)
                    : key->type == KEY_SECTION ? section_schema(key->section)
                    : key->type == KEY_NAMED   ? named_schema(key->section)
                    : key->type == KEY_LIST
                        ? container("array", "items", section_schema(key->section))
                        : cJSON_Parse(plain_schemas[key->type]);
    g_autofree char *description =
        g_strconcat(key->help, key->fallback ? ". Default: " : NULL, key->fallback, NULL);
    cJSON_AddStringToObject(schema, "description", description);
    return schema;
}

static cJSON *section_schema(const Section *section)
{
    cJSON *properties = cJSON_CreateObject();
    cJSON *schema = container("object", "properties", properties);
    cJSON *required = cJSON_AddArrayToObject(schema, "required");
    cJSON_AddFalseToObject(schema, "additionalProperties");
    FOR_EACH_KEY (key, section) {
        cJSON_AddItemToObject(properties, key->name, key_schema(key));
        if (key->required)
            cJSON_AddItemToArray(required, json_text(key->name));
    }
    return schema;
}

cJSON *config_schema(void)
{
    cJSON *schema = section_schema(&config_section);
    FOR_EACH_KEY (key, &benchmark_section) {
        if (key->shared)
            cJSON_AddItemToObject(cJSON_GetObjectItem(schema, "properties"), key->name,
                                  key_schema(key));
    }
    cJSON_AddItemToObject(schema, "patternProperties", cJSON_Parse("{\"^x-\": {}}"));
    cJSON_AddStringToObject(schema, "title", CONFIG_FILE);
    cJSON_AddStringToObject(schema, "$schema", "http://json-schema.org/draft-07/schema#");
    return schema;
}
