/* nvbench's JSON, layout 1. Numbers are strings, and times are in seconds. */
#include "runner/formats/readers.h"
#include "util/list.h"

#include <math.h>

#define MOST_DEVICES 256

/* In order of preference: the first time that a state has is its main one. */
static const struct {
    const char *tag;
    Measure measure;
} summaries[] = {
    {"nv/cold/time/gpu/mean", {"gpu_time", UNIT_SECONDS}},
    {"nv/batch/time/gpu/mean", {"batch_time", UNIT_SECONDS}},
    {"nv/cpu_only/time/cpu/mean", {"cpu_only_time", UNIT_SECONDS}},
    {"nv/cold/time/cpu/mean", {"cpu_time", UNIT_SECONDS, ROLE_SHOWN}},
    {"nv/cold/bw/item_rate", {"item_rate", "items/s", ROLE_DERIVED}},
    {"nv/cold/bw/global/bytes_per_second", {"bandwidth", "bytes/s", ROLE_DERIVED}},
};

static const cJSON *find(const cJSON *list, const char *member, const char *text)
{
    FOR_EACH_JSON (item, list) {
        if (g_strcmp0(json_get_text(item, member), text) == 0)
            return item;
    }
    return NULL;
}

static double value_of(const cJSON *summary)
{
    return scan_json_number(json_get(find(json_get(summary, "data"), "name", "value"), "value"));
}

static void read_summaries(const cJSON *list, Sheet *sheet)
{
    bool timed = false;
    for (size_t i = 0; i < G_N_ELEMENTS(summaries); i++) {
        const cJSON *summary = find(list, "tag", summaries[i].tag);
        if (!summary)
            continue;
        Measure measure = summaries[i].measure;
        if (measure.role == ROLE_TOTAL && timed)
            measure.role = ROLE_SHOWN;
        timed = timed || measure.role == ROLE_TOTAL;
        sheet_add(sheet, measure, value_of(summary));
    }
    if (!timed)
        sheet_omit(sheet, "has no time", NULL);

    FOR_EACH_JSON (summary, list) {
        const char *tag = json_get_text(summary, "tag");
        if (tag && !g_str_has_prefix(tag, "nv/"))
            sheet_add(sheet, (Measure){tag, "", ROLE_SHOWN}, value_of(summary));
    }
}

static int by_name(const void *a, const void *b)
{
    return strcmp((*(Fact *const *)a)->name, (*(Fact *const *)b)->name);
}

static bool append_axes(GString *name, const cJSON *state, GError **error)
{
    g_autoptr(Facts) axes = facts_new();
    FOR_EACH_JSON (axis, json_get(state, "axis_values")) {
        const char *value = scan_json_text(axis, "value", "");
        if (axes->len >= MOST_PARAMETERS)
            return fail(error, "a state has more than the limit of %d axes", MOST_PARAMETERS);
        if (g_str_equal(scan_json_text(axis, "type", ""), "float64"))
            facts_printf(axes, scan_json_text(axis, "name", ""), "%.15g", scan_number(value));
        else
            facts_set(axes, scan_json_text(axis, "name", ""), value);
    }
    g_ptr_array_sort(axes, by_name);
    FOR_EACH (const Fact, fact, axes)
        g_string_append_printf(name, "/%s=%s", fact->name, fact->value);
    return true;
}

/* A state gives its device by an index, which another machine or CUDA_VISIBLE_DEVICES changes. */
static const char *device_model(const cJSON *devices, double index)
{
    const cJSON *device = cJSON_GetArrayItem(devices, 0);
    for (int left = MOST_DEVICES; device && left > 0; device = device->next, left--) {
        if (json_get_number(device, "id") == index)
            return json_get_text(device, "name");
    }
    return NULL;
}

static bool read_state(const cJSON *state, const char *benchmark, const cJSON *devices,
                       Sheet *sheet, GError **error)
{
    g_autoptr(GString) family = g_string_new(benchmark);
    if (!append_axes(family, state, error))
        return false;
    double index = json_get_number(state, "device");
    const char *model = device_model(devices, index);
    g_autofree char *name = g_strjoin("/", family->str, model, NULL);
    g_autoptr(Facts) parameters = facts_new();
    if (!isnan(index))
        facts_printf(parameters, "device", "%g", index);

    sheet_begin(sheet, (Case){name, parameters, family->str});
    if (cJSON_IsTrue(json_get(state, "is_skipped")))
        return sheet_omit(sheet, "was skipped", json_get_text(state, "skip_reason"));
    read_summaries(json_get(state, "summaries"), sheet);
    return true;
}

bool read_nvbench(const cJSON *document, void *sheet, GError **error)
{
    const cJSON *benchmarks = json_get(document, "benchmarks");
    const cJSON *version = json_get(json_get(json_get(document, "meta"), "version"), "json");
    if (benchmarks && json_get_number(version, "major") != 1)
        return fail(error,
                    "only layout 1.x of nvbench's JSON is read (written since January "
                    "2022), and this has %s in meta.version.json",
                    scan_json_text(version, "string", "no version"));
    const cJSON *devices = json_get(document, "devices");
    FOR_EACH_JSON (benchmark, benchmarks) {
        const char *name = json_get_text(benchmark, "name");
        if (!name)
            return fail(error, "a benchmark has no \"name\"");
        FOR_EACH_JSON (state, json_get(benchmark, "states")) {
            if (!sheet_full(sheet) && !read_state(state, name, devices, sheet, error))
                return false;
        }
    }
    return true;
}
