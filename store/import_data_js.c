/* data.js is `window.BENCHMARK_DATA = ` and a JSON object, with a list of entries by suite. */
#include "store/import.h"

#include "gate/history/series.h"
#include "util/file.h"
#include "util/list.h"
#include "util/text.h"
#include "util/timestamp.h"

#include <math.h>

#define DATA_JS_LIMIT (128 * MEBIBYTE)
#define LONGEST_NAME 256 /* bytes of a suite's or the project's, which every value repeats */

/* Values that differ by more than this factor are not repetitions of one case. */
#define WIDEST_REPETITION 2

typedef struct {
    Import *import;
    const char *url, *suite;
    const cJSON *place;   /* the innermost object that is being read */
    GHashTable *left_out; /* ids */
} Reader;

typedef struct {
    const cJSON *json;
    const char *name;
    Unit unit;
    double value;
    char *setting; /* "procs=4", "threads=2" or "" */
    guint block;   /* equal for the rows that one Go benchmark printed one after another */
} Bench;

static void bench_free(void *bench)
{
    g_free(((Bench *)bench)->setting);
    g_free(bench);
}

/* Only a custom tool states a direction. Others report both times and rates, so the unit comes
 * first. */
static Better direction_of(const char *tool, Unit unit)
{
    static const char *const of_rates[] = {"benchmarkjs", "pytest", NULL};
    if (g_strcmp0(tool, "customBiggerIsBetter") == 0)
        return BETTER_HIGHER;
    if (g_strcmp0(tool, "customSmallerIsBetter") == 0)
        return BETTER_LOWER;
    if (unit.better != BETTER_UNKNOWN || !tool)
        return unit.better;
    return g_strv_contains(of_rates, tool) ? BETTER_HIGHER : BETTER_LOWER;
}

static char *first_part(const char *text, const char *separators)
{
    return text ? g_strndup(text, strcspn(text, separators)) : NULL;
}

/* The action moves these out of a case's name, into "extra". */
static char *setting_of(const char *extra)
{
    g_auto(GStrv) lines = g_strsplit(extra ? extra : "", "\n", -1);
    FOR_EACH_TEXT (line, lines) {
        if (g_str_has_suffix(line, " procs"))
            return g_strdup_printf("procs=%.*s", (int)strcspn(line, " "), line);
        if (g_str_has_prefix(line, "threads: "))
            return g_strconcat("threads=", line + strlen("threads: "), NULL);
    }
    return g_strdup("");
}

/* From Go, "BenchmarkX" is followed by "BenchmarkX - B/op" and others. */
static bool of_one_benchmark(const char *a, const char *b)
{
    size_t length = strcspn(a, " ");
    return length == strcspn(b, " ") && strncmp(a, b, length) == 0;
}

static bool read_bench(const cJSON *json, GPtrArray *benches, GError **error)
{
    const char *name = json_get_text(json, "name");
    if (!name)
        return fail(error, "a bench has no \"name\"");
    /* From Go, the action leaves the line's further figures in the unit, after a tab. */
    g_autofree char *spelled = first_part(json_get_text(json, "unit"), "\t");
    const Bench *previous = list_at(benches, benches->len - 1);
    Bench *bench = g_new(Bench, 1);
    *bench = (Bench){json, name, unit_parse(spelled ? spelled : ""),
                     .setting = setting_of(json_get_text(json, "extra"))};
    bench->value = json_get_number(json, "value") * bench->unit.scale;
    bench->block = previous ? previous->block + !of_one_benchmark(previous->name, name) : 0;
    g_ptr_array_add(benches, bench);
    return true;
}

static int compare_names(const Bench *a, const Bench *b)
{
    int order = strcmp(a->name, b->name);
    return order ? order : strcmp(a->unit.name, b->unit.name);
}

static int by_case(const void *first, const void *second)
{
    const Bench *a = *(Bench *const *)first, *b = *(Bench *const *)second;
    int order = compare_names(a, b);
    return order ? order : strcmp(a->setting, b->setting);
}

/* Only two tools repeat a case, and they print its rows together. */
static bool are_repetitions(Bench *const *rows, guint count, const char *tool)
{
    bool repeats = g_strcmp0(tool, "go") == 0 || g_strcmp0(tool, "googlecpp") == 0;
    for (guint i = 1; i < count; i++) {
        double a = rows[0]->value, b = rows[i]->value;
        if (!repeats || rows[i]->block != rows[0]->block ||
            fmax(a, b) > WIDEST_REPETITION * fmin(a, b))
            return false;
    }
    return true;
}

/* Benches of one name are told apart by their unit, then by their setting. */
static bool add_benches(Reader *reader, GPtrArray *benches, const char *tool,
                        Observation observation, GError **error)
{
    g_ptr_array_sort(benches, by_case);
    Bench *const *rows = (Bench *const *)benches->pdata;
    for (guint start = 0, end = 0; start < benches->len; start = end) {
        const Bench *bench = rows[start];
        while (end < benches->len && by_case(&bench, &rows[end]) == 0)
            end++;
        bool has_namesake = (start > 0 && !compare_names(bench, rows[start - 1])) ||
                            (end < benches->len && !compare_names(bench, rows[end]));
        const char *setting = has_namesake ? bench->setting : "";
        g_autofree char *id = g_strconcat(reader->suite, "/", bench->name, *setting ? "/" : "",
                                          setting, ":value", NULL);
        if (!are_repetitions(rows + start, end - start, tool)) {
            if (g_hash_table_add(reader->left_out, g_strdup(id)))
                g_ptr_array_add(reader->import->omissions,
                                g_strdup_printf("`%s` is left out wherever two different cases "
                                                "have that name",
                                                id));
            continue;
        }
        observation.id = id;
        observation.unit = bench->unit.name;
        observation.better = direction_of(tool, bench->unit);
        for (guint i = start; i < end; i++) {
            reader->place = rows[i]->json;
            observation.value = rows[i]->value;
            if (!import_observation(reader->import, observation, error))
                return false;
        }
    }
    return true;
}

static bool read_entry(Reader *reader, const cJSON *entry, GError **error)
{
    reader->place = cJSON_IsObject(entry) ? entry : reader->place;
    const cJSON *commit = json_get(entry, "commit"), *list = json_get(entry, "benches");
    const char *id = json_get_text(commit, "id"), *time = json_get_text(commit, "timestamp");
    if (!id || !time || !cJSON_IsArray(list))
        return fail(error, "expected \"benches\", and a \"commit\" with \"id\" and \"timestamp\"");
    g_autofree char *subject = first_part(json_get_text(commit, "message"), "\r\n");
    Revision revision = {.commit = (char *)id, .subject = subject};
    if (!commit_id_check(id, error) || !timestamp_parse(time, &revision.time, error))
        return false;
    g_autoptr(GPtrArray) benches = g_ptr_array_new_with_free_func(bench_free);
    FOR_EACH_JSON (item, list) {
        reader->place = cJSON_IsObject(item) ? item : entry;
        if (!read_bench(item, benches, error))
            return false;
    }
    Observation shared = {&revision, .project = reader->url, .project_url = reader->url};
    return add_benches(reader, benches, json_get_text(entry, "tool"), shared, error);
}

static bool read_document(Reader *reader, const cJSON *document, GError **error)
{
    const cJSON *suites = json_get(document, "entries");
    if (!cJSON_IsObject(suites))
        return fail(error, "not github-action-benchmark's data.js: it has no \"entries\"");
    FOR_EACH_JSON (suite, suites) {
        int number = 0;
        reader->place = suites;
        reader->suite = suite->string;
        if (strlen(suite->string) > LONGEST_NAME)
            return fail(error, "a suite's name is over the limit of %d bytes", LONGEST_NAME);
        if (!cJSON_IsArray(suite))
            return fail(error, "suite `%s` is not a list", suite->string);
        FOR_EACH_JSON (entry, suite) {
            number++;
            if (!read_entry(reader, entry, error))
                return fail_within(error, "suite `%s`, entry %d: ", suite->string, number);
        }
    }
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
    g_autoptr(GHashTable) left_out = table_by_text(NULL);
    Reader reader = {import, json_get_text(document, "repoUrl"), .place = document,
                     .left_out = left_out};
    if (reader.url && strlen(reader.url) > LONGEST_NAME)
        return fail(error, "%s: \"repoUrl\" is over the limit of %d bytes", path, LONGEST_NAME);
    return read_document(&reader, document, error) ||
           fail_within(error, "%s: line %zu: ", path, line_of(text, document, reader.place));
}
