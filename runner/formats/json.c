/* The format to write by hand: github-action-benchmark's custom format, plus a direction. */
#include "runner/formats/readers.h"
#include "util/list.h"

static bool read_entry(const cJSON *entry, Sheet *sheet, GError **error)
{
    const char *name = scan_json_text(entry, "name", "");
    if (!*name)
        return fail(error, "an entry has no \"name\"");
    if (!json_get(entry, "value"))
        return fail(error, "`%s` has no \"value\"", name);
    const cJSON *better = json_get(entry, "better");
    int direction = strv_find(better_names, cJSON_GetStringValue(better));
    if (better && !cJSON_IsNull(better) && direction < BETTER_LOWER)
        return fail(error, "`%s`: \"better\" must be \"lower\" or \"higher\"", name);
    Measure measure = {
        .name = scan_json_text(entry, "measure", "value"),
        .unit = scan_json_text(entry, "unit", ""),
        .role = cJSON_IsTrue(json_get(entry, "derived")) ? ROLE_DERIVED : ROLE_TOTAL,
        .better = MAX(direction, BETTER_UNKNOWN),
        .timer = json_get_text(entry, "timer"),
        .text = json_get_text(entry, "value"),
    };

    sheet_begin(sheet, (Case){name, .origin = ORIGIN_UNIQUE});
    sheet_add(sheet, measure, scan_json_number(json_get(entry, "value")));
    return true;
}

/* Tells an entry that stands alone on its line from a log message that is written as JSON. */
static bool is_entry(const cJSON *object)
{
    static char *const members[] = {"name",    "value", "unit",  "better", "measure",
                                    "derived", "timer", "range", "extra",  NULL};
    if (json_get(object, "value") && (json_get(object, "unit") || json_get(object, "better")))
        return true;
    FOR_EACH_JSON (member, object) {
        if (!strv_has(members, member->string))
            return false;
    }
    return json_get(object, "name") && cJSON_GetArraySize(object) > 1;
}

static bool read_line(const cJSON *object, Sheet *sheet, GError **error)
{
    if (is_entry(object))
        return read_entry(object, sheet, error);
    if (json_get(object, "name") && cJSON_IsNumber(json_get(object, "value"))) {
        g_autofree char *line = cJSON_PrintUnformatted(object);
        sheet_pass_over(sheet, line);
    }
    return true;
}

bool read_json(const cJSON *document, void *sheet, GError **error)
{
    if (cJSON_IsObject(document))
        return read_line(document, sheet, error);
    if (!json_get(document->child, "value") && !json_get(document->child, "unit"))
        return true;
    FOR_EACH_JSON (entry, document) {
        if (!read_entry(entry, sheet, error))
            return false;
    }
    return true;
}
