/* Bencher Metric Format: {benchmark: {measure: {value}}}. The file has no units, so only Bencher's
 * built-in measures have one. */
#include "runner/formats/readers.h"

static const Measure built_in[] = {
    {"latency", "ns"},
    {"throughput", "ops/s"},
    {"build-time", UNIT_SECONDS},
    {"file-size", UNIT_BYTES},
};

/* A measure may be given by its name, "Build Time", or by its slug. */
static Measure measure_named(const char *key)
{
    g_autofree char *slug = g_strdelimit(g_ascii_strdown(key, -1), " _", '-');
    for (size_t i = 0; i < G_N_ELEMENTS(built_in); i++) {
        if (g_str_equal(slug, built_in[i].name))
            return built_in[i];
    }
    return (Measure){key, ""};
}

static size_t length_without_ignore(const char *name)
{
    static const char *const suffixes[] = {"-bencher-ignore", "_bencher_ignore", "BencherIgnore"};
    for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++) {
        if (g_str_has_suffix(name, suffixes[i]))
            return strlen(name) - strlen(suffixes[i]);
    }
    return strlen(name);
}

static bool read_benchmark(const cJSON *benchmark, Sheet *sheet, GError **error)
{
    g_autofree char *name = g_strndup(benchmark->string, length_without_ignore(benchmark->string));
    bool ignored = !g_str_equal(name, benchmark->string);
    if (!cJSON_IsObject(benchmark))
        return fail(error, "`%s` is not an object of measures", name);
    sheet_begin(sheet, (Case){name, .origin = ORIGIN_UNIQUE});
    FOR_EACH_JSON (entry, benchmark) {
        if (!json_get(entry, "value"))
            return fail(error, "`%s` of `%s` has no \"value\"", entry->string, name);
        Measure measure = measure_named(entry->string);
        measure.role = ignored ? ROLE_SHOWN : ROLE_TOTAL;
        sheet_add(sheet, measure, scan_json_number(json_get(entry, "value")));
    }
    return true;
}

static bool holds_a_value(const cJSON *document)
{
    FOR_EACH_JSON (benchmark, document) {
        if (benchmark->string && json_get(benchmark->child, "value"))
            return true;
    }
    return false;
}

bool read_bencher(const cJSON *document, void *sheet, GError **error)
{
    if (!holds_a_value(document))
        return true;
    FOR_EACH_JSON (benchmark, document) {
        if (!read_benchmark(benchmark, sheet, error))
            return false;
    }
    return true;
}
