/* The CSV of FlashInfer's flashinfer_benchmark.py, which has a row for each case and backend and no
 * names. A name has the routine, backend, tag and sizes in words, a digest of the common settings,
 * and then every other column that is not known to be a result. */
#include "runner/formats/readers.h"
#include "util/list.h"

#define DIGEST_DIGITS 6
#define FALLBACK_WARNING "Falling back to CUDA events"

static const Setting sizes[] = {
    {"batch_size", "b"},
    {"s_qo", "qo"},
    {"s_kv", "kv"},
    {"seq_len", "len"},
    {"m", "m"},
    {"n", "n"},
    {"k", "k"},
    {"num_tokens", "tokens"},
    {"hidden_size", "hidden"},
    {"vocab_size", "vocab"},
    {0},
};

/* Stored histories depend on this list and its order. */
// clang-format off
static char *const digested[] = {
    "alignment", "causal", "cutlass_variant", "do_shuffle", "enable_pdl", "ep_rank", "ep_size",
    "eps", "filter_apply_order", "global_scale", "group_size", "head_dim", "head_dim_ckv",
    "head_dim_kpe", "head_dim_qk", "head_dim_vo", "input_dtype", "interleave", "intermediate_size",
    "is_sf_swizzled_layout", "kv_dtype", "kv_layout", "local_expert_offset", "local_num_experts",
    "max_len", "max_num_tokens", "min_p", "mma_sm", "n_group", "no_cuda_graph", "no_rope_dim",
    "num_experts", "num_heads", "num_kv_heads", "num_qo_heads", "num_rows", "num_speculate_tokens",
    "out_dtype", "page_size", "q_dtype", "quant_dtype", "quantized_input", "random_actual_seq_len",
    "rope_scale", "rope_theta", "rotary_dim", "routed_scaling_factor", "routing_method", "scale",
    "scale_major_mode", "sf_layout", "sf_vec_size", "temperature", "tile_size", "top_k", "top_p",
    "topk_group", "tp_rank", "tp_size", "use_128x4_sf_layout", "use_global_scale", "use_nvfp4",
    "use_routing_bias", "use_routing_scales_on_input", "use_shuffled_weight", "weight_dtype",
    "weight_layout", NULL};
// clang-format on

/* Results, and switches of the harness itself. */
static char *const not_parameters[] = {"routine",
                                       "*_time",
                                       "*_ms",
                                       "*_us",
                                       "*flops*",
                                       "*_per_sec",
                                       "resolved_backend",
                                       "refcheck",
                                       "allow_output_mismatch",
                                       "*repro_command",
                                       NULL};

/* Parameters that are in the name already, or have no place there. */
static char *const not_spelled[] = {"backend",   "case_tag",       "avg_actual_seq_len",
                                    "use_cupti", "random_seed=42", NULL};

static char *digest_of(const Facts *parameters)
{
    g_autoptr(GString) settings = g_string_new(NULL);
    FOR_EACH_TEXT (column, digested) {
        const char *value = facts_get(parameters, column);
        if (value && !g_str_equal(value, "0"))
            g_string_append_printf(settings, "%s=%s\n", column, value);
    }
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, settings->str, -1);
}

static GString *name_of(const char *routine, const Facts *parameters)
{
    static char *const words[] = {"backend", "case_tag", NULL};
    GString *name = g_string_new(routine);
    FOR_EACH_TEXT (column, words) {
        if (facts_get(parameters, column))
            g_string_append_printf(name, "/%s", facts_get(parameters, column));
    }
    parameters_describe(parameters, sizes, name);
    g_autofree char *digest = digest_of(parameters);
    g_string_append_printf(name, "~%.*s", DIGEST_DIGITS, digest);
    return name;
}

static void append_others(const Facts *parameters, GString *name)
{
    g_autoptr(Facts) undigested = parameters_select(parameters, digested);
    g_autoptr(Facts) others = parameters_select(undigested, not_spelled);
    parameters_describe_others(others, sizes, name);
}

/* `use_cupti` says which timer was asked for. Only a warning in the log says that it fell back. */
static const char *timer_of(const Facts *parameters, bool fell_back)
{
    const char *asked = facts_get(parameters, "use_cupti");
    if (fell_back || g_strcmp0(asked, "0") == 0)
        return "cuda-events";
    return asked ? "cupti" : NULL;
}

/* A routine that counts no operations reports a rate of 0. */
static void add_rate(Sheet *sheet, const Facts *record, const char *column, const char *unit)
{
    double rate = scan_number(facts_get(record, column));
    if (rate > 0)
        sheet_add(sheet, (Measure){column, unit, ROLE_DERIVED}, rate);
}

typedef struct {
    Sheet *sheet;
    bool fell_back;
} Reader;

static bool read_row(const cJSON *row, void *data, GError **error)
{
    const Reader *reader = data;
    Sheet *sheet = reader->sheet;
    g_autoptr(Facts) record = parameters_of(row, error);
    if (!record)
        return false;
    const char *routine = facts_get(record, "routine"), *time = facts_get(record, "median_time");
    if (!routine)
        return fail(error, "a row has no `routine`");
    g_autoptr(Facts) parameters = parameters_select(record, not_parameters);
    g_autoptr(GString) name = name_of(routine, parameters);
    g_autofree char *former = g_strdup(name->str);
    append_others(parameters, name);
    const char *command = facts_get(record, "repro_command");
    sheet_begin(sheet,
                (Case){name->str, parameters, routine, command ? g_str_hash(command) : 0, former});
    if (!time || scan_number(time) == 0)
        return sheet_omit(sheet, "has no time", NULL);

    const char *timer = timer_of(parameters, reader->fell_back);
    sheet_add(sheet, (Measure){"time", "ms", .timer = timer}, scan_number(time));
    add_rate(sheet, record, "tflops", "TFLOP/s");
    add_rate(sheet, record, "tb_per_sec", "TB/s");
    return true;
}

bool read_flashinfer(char *text, Sheet *sheet, GError **error)
{
    const char *log = sheet_output(sheet)->log;
    Reader reader = {sheet,
                     strstr(text, FALLBACK_WARNING) || (log && strstr(log, FALLBACK_WARNING))};
    return scan_table(text, (char *[]){"median_time", NULL}, read_row, &reader, sheet, error);
}
