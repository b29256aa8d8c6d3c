/* llama-bench's JSON, JSONL and CSV, which give one case the same name: the model, the test, and
 * every setting that is not at its usual value. */
#include "runner/formats/readers.h"
#include "util/text.h"

#include <math.h>

static const Setting settings[] = {
    {"n_gpu_layers", "ngl", "99"},
    {"n_cpu_moe", "ncmoe"},
    {"n_threads", "t"},
    {"n_batch", "b", "2048"},
    {"n_ubatch", "ub", "512"},
    {"type_k", "ctk", "f16"},
    {"type_v", "ctv", "f16"},
    {"flash_attn", "fa"},
    {"split_mode", "sm", "layer"},
    {"main_gpu", "mg"},
    {"tensor_split", "ts"},
    {"devices", "dev", "auto"},
    {"no_kv_offload", "nkvo"},
    {"no_op_offload", "nopo"},
    {"no_host", "noh"},
    {"tensor_buft_overrides", "ot"},
    {"use_mmap", "mmap", "1"},
    {"embeddings", "embd"},
    {"cpu_mask", "mask", "0x0"},
    {"cpu_strict", "strict"},
    {"poll", "poll", "50"},
    {0},
};

static char *const not_parameters[] = {"build_*",   "cpu_info", "gpu_info", "model_filename",
                                       "test_time", "*_ns",     "*_ts",     "n_prompt",
                                       "n_gen",     "n_depth",  NULL};

/* Parameters that are in the name already or have no place there, and the usual values of today's
 * versions where `settings` has another or none. */
static char *const not_spelled[] = {"model_*",
                                    "weights",
                                    "backends",
                                    "n_gpu_layers=-1",
                                    "flash_attn=-1",
                                    "load_mode=auto",
                                    "lazy_mode=auto",
                                    "repack=1",
                                    "tensor_buft_overrides=none",
                                    NULL};

static double count_of(const Facts *record, const char *field)
{
    return fmax(scan_number(facts_get(record, field)), 0);
}

/* "pp512", "tg128", "pp512+tg128@d4096". */
static GString *test_of(const Facts *record)
{
    double prompt = count_of(record, "n_prompt"), generated = count_of(record, "n_gen");
    GString *test = g_string_new(NULL);
    if (prompt > 0)
        g_string_append_printf(test, "pp%.0f", prompt);
    if (generated > 0)
        text_add(test, "+", "tg%.0f", generated);
    if (count_of(record, "n_depth") > 0)
        g_string_append_printf(test, "@d%.0f", count_of(record, "n_depth"));
    return test;
}

/* Returns the name as it would be without the settings that a newer llama-bench may have added. */
static char *describe(const Facts *parameters, GString *name)
{
    g_autoptr(Facts) unusual = parameters_select(parameters, not_spelled);
    /* In the versions that have `load_mode`, flash attention is usually not off but automatic. */
    if (facts_get(parameters, "load_mode") && g_strcmp0(facts_get(unusual, "flash_attn"), "0") == 0)
        facts_set(unusual, "flash_attn", "off");
    parameters_describe(unusual, settings, name);
    char *former = g_strdup(name->str);
    parameters_describe_others(unusual, settings, name);
    return former;
}

static bool read_test(const cJSON *object, void *sheet, GError **error)
{
    g_autoptr(Facts) record = parameters_of(object, error);
    if (!record)
        return false;
    const char *model = facts_get(record, "model_type"),
               *path = facts_get(record, "model_filename");
    g_autoptr(GString) test = test_of(record);
    if (!model || test->len == 0)
        return fail(error, "a test has no `model_type`, or neither `n_prompt` nor `n_gen`");

    g_autoptr(Facts) parameters = parameters_select(record, not_parameters);
    g_autofree char *file = path ? g_path_get_basename(path) : NULL;
    if (file)
        facts_set(parameters, "weights", file);
    g_autoptr(GString) name = g_string_new(NULL);
    g_string_printf(name, "%s %.0fMiB/%s", model, count_of(record, "model_size") / MEBIBYTE,
                    test->str);
    g_autofree char *former = describe(parameters, name);

    const char *build = facts_get(record, "build_commit");
    sheet_begin(sheet,
                (Case){name->str, parameters, test->str, build ? g_str_hash(build) : 0, former});
    double time = scan_number(facts_get(record, "avg_ns"));
    if (time == 0)
        return sheet_omit(sheet, "has no time", NULL);
    sheet_add(sheet, (Measure){"time", "ns"}, time);
    sheet_add(sheet, (Measure){"speed", "tokens/s", ROLE_DERIVED},
              scan_number(facts_get(record, "avg_ts")));
    return true;
}

static bool read_object(const cJSON *object, Sheet *sheet, GError **error)
{
    bool is_test = json_get(object, "avg_ns") || json_get(object, "avg_ts");
    return !is_test || read_test(object, sheet, error);
}

static bool read_document(const cJSON *document, void *sheet, GError **error)
{
    if (cJSON_IsObject(document))
        return read_object(document, sheet, error);
    FOR_EACH_JSON (object, document) {
        if (!read_object(object, sheet, error))
            return false;
    }
    return true;
}

bool read_llama_bench(char *text, Sheet *sheet, GError **error)
{
    if (strstr(text, "\"avg_ns\":") || strstr(text, "\"avg_ns\" :"))
        return scan_json(text, read_document, sheet, sheet, error);
    return scan_table(text, (char *[]){"avg_ns", NULL}, read_test, sheet, sheet, error);
}
