/* The format to write by hand: github-action-benchmark's custom format, plus a direction. */
#include "runner/formats/readers.h"

static bool read_direction(const cJSON *entry, Better *better, GError **error)
{
    const cJSON *given = json_get(entry, "better");
    if (!given || cJSON_IsNull(given))
        return true;
    for (*better = BETTER_LOWER; *better <= BETTER_HIGHER; ++*better) {
        if (g_ascii_strcasecmp(scan_json_text(entry, "better", ""), better_names[*better]) == 0)
            return true;
    }
    return fail(error, "\"better\" must be \"lower\" or \"higher\"");
}

static bool read_entry(const cJSON *entry, Sheet *sheet, GError **error)
{
    const char *name = scan_json_text(entry, "name", "");
    if (!*name)
        return fail(error, "an entry has no \"name\"");
    if (!json_get(entry, "value"))
        return fail(error, "`%s` has no \"value\"", name);
    Measure measure = {
        .name = scan_json_text(entry, "measure", "value"),
        .unit = scan_json_text(entry, "unit", ""),
        .role = cJSON_IsTrue(json_get(entry, "derived")) ? ROLE_DERIVED : ROLE_GATED,
        .timer = json_get_text(entry, "timer"),
    };
    if (!read_direction(entry, &measure.better, error))
        return fail_within(error, "`%s`: ", name);
    sheet_begin(sheet, (Case){name, .origin = ORIGIN_UNIQUE});
    sheet_add(sheet, measure, scan_json_number(json_get(entry, "value")));
    return true;
}

bool read_json(const cJSON *document, Sheet *sheet, GError **error)
{
    /* An entry may stand alone on its line, but so may a structured log message. */
    if (cJSON_IsObject(document)) {
        bool is_entry = json_get(document, "value") &&
                        (json_get(document, "unit") || json_get(document, "better"));
        return !is_entry || read_entry(document, sheet, error);
    }
    if (!json_get(document->child, "value") && !json_get(document->child, "unit"))
        return true;
    const cJSON *entry;
    cJSON_ArrayForEach (entry, document) {
        if (!read_entry(entry, sheet, error))
            return false;
    }
    return true;
}
