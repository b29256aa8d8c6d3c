/* data.js is `window.BENCHMARK_DATA = ` and a JSON object, with a list of entries for each suite.
 */
#include "store/import.h"

#include "gate/history/series.h"
#include "util/file.h"
#include "util/text.h"
#include "util/timestamp.h"

#define DATA_JS_LIMIT (128 * MEBIBYTE)
#define LONGEST_SUITE 256 /* bytes, which every metric's id repeats */

/* The action takes the direction from the tool, whatever the unit. */
static Better direction_of(const char *tool)
{
    static const char *const higher[] = {"benchmarkjs", "pytest", "customBiggerIsBetter", NULL};
    return tool && g_strv_contains(higher, tool) ? BETTER_HIGHER : BETTER_LOWER;
}

static char *first_part(const char *text, const char *separators)
{
    return text ? g_strndup(text, strcspn(text, separators)) : NULL;
}

static bool read_bench(Import *import, const char *suite, const cJSON *bench,
                       Observation observation, GError **error)
{
    const char *name = json_get_text(bench, "name");
    if (!name)
        return fail(error, "a bench has no \"name\"");
    /* From Go, the action leaves the line's further figures in the unit, after a tab. */
    g_autofree char *spelled = first_part(json_get_text(bench, "unit"), "\t");
    g_autofree char *id = g_strconcat(suite, "/", name, ":value", NULL);
    Unit unit = unit_parse(spelled ? spelled : "");
    observation.id = id;
    observation.unit = unit.name;
    observation.value = json_get_number(bench, "value") * unit.scale;
    return import_observation(import, observation, error);
}

/* `*place` is left at the innermost object that is being read. */
static bool read_entry(Import *import, const char *suite, const cJSON *entry, const cJSON **place,
                       GError **error)
{
    *place = cJSON_IsObject(entry) ? entry : *place;
    const cJSON *commit = json_get(entry, "commit"), *benches = json_get(entry, "benches");
    const char *id = json_get_text(commit, "id"), *time = json_get_text(commit, "timestamp");
    if (!id || !time || !cJSON_IsArray(benches))
        return fail(error, "expected \"benches\", and a \"commit\" with \"id\" and \"timestamp\"");
    g_autofree char *subject = first_part(json_get_text(commit, "message"), "\r\n");
    Revision revision = {.commit = (char *)id, .subject = subject};
    if (!commit_id_check(id, error) || !timestamp_parse(time, &revision.time, error))
        return false;
    Observation shared = {&revision, .better = direction_of(json_get_text(entry, "tool"))};
    const cJSON *bench;
    cJSON_ArrayForEach (bench, benches) {
        *place = cJSON_IsObject(bench) ? bench : entry;
        if (!read_bench(import, suite, bench, shared, error))
            return false;
    }
    return true;
}

static bool read_document(Import *import, const cJSON *document, const cJSON **place,
                          GError **error)
{
    const cJSON *suites = json_get(document, "entries"), *suite, *entry;
    if (!cJSON_IsObject(suites))
        return fail(error, "not github-action-benchmark's data.js: it has no \"entries\"");
    cJSON_ArrayForEach (suite, suites) {
        int number = 0;
        *place = suites;
        if (strlen(suite->string) > LONGEST_SUITE)
            return fail(error, "a suite's name is over the limit of %d bytes", LONGEST_SUITE);
        if (!cJSON_IsArray(suite))
            return fail(error, "suite `%s` is not a list", suite->string);
        cJSON_ArrayForEach (entry, suite) {
            number++;
            if (!read_entry(import, suite->string, entry, place, error))
                return fail_within(error, "suite `%s`, entry %d: ", suite->string, number);
        }
    }
    store_describe_project(import->store, "url", json_get_text(document, "repoUrl"));
    return true;
}

/* Blanks the JavaScript around the object, and keeps the lines where they are. */
static void leave_json(char *text)
{
    for (char *c = text; *c && *c != '{'; c++)
        *c = *c == '\n' ? '\n' : ' ';
    if (g_str_has_suffix(g_strchomp(text), ";"))
        text[strlen(text) - 1] = '\0';
}

/* Counts the objects that open up to and with `object`, and tells whether it was met. */
static bool count_objects(const cJSON *value, const cJSON *object, size_t *count)
{
    *count += cJSON_IsObject(value);
    bool met = value == object;
    for (const cJSON *child = value->child; child && !met; child = child->next)
        met = count_objects(child, object, count);
    return met;
}

/* cJSON keeps no positions, but the Nth object opens at the Nth brace outside a string. */
static size_t line_of(const char *text, const cJSON *document, const cJSON *object)
{
    size_t braces = 0, line = 1;
    count_objects(document, object, &braces);
    for (bool quoted = false; *text && braces > 0; text++) {
        line += *text == '\n';
        braces -= *text == '{' && !quoted;
        quoted ^= *text == '"';
        text += *text == '\\';
    }
    return line;
}

bool import_data_js(Import *import, const char *path, GError **error)
{
    g_autoptr(GString) bytes = file_read(path, DATA_JS_LIMIT, error);
    if (!bytes)
        return false;
    g_autofree char *text = text_decode(bytes->str, bytes->len);
    if (strlen(text) > DATA_JS_LIMIT)
        return fail(error, "%s: as UTF-8, it is larger than the limit of data.js", path);
    leave_json(text);
    g_autoptr(cJSON) document = json_parse(text, error);
    if (!document)
        return fail_within(error, "%s: ", path);
    const cJSON *place = document;
    return read_document(import, document, &place, error) ||
           fail_within(error, "%s: line %zu: ", path, line_of(text, document, place));
}
