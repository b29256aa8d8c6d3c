/* The config is final here. It is fitted to the request, and gives the rows to measure. */
#include "engine/stages.h"

#include "engine/selection.h"
#include "gate/verdict/amounts.h"
#include "runner/process/environment.h"
#include "util/list.h"

/* All secrets are noted before the first command runs, since a build inherits the variables that
 * only a benchmark's `env` names, and may print them. */
static void note_secrets(const Pipeline *pipeline)
{
    environment_note_secrets(pipeline->config->env);
    FOR_EACH (const Config, config, pipeline->configs)
        environment_note_secrets(config->env);
    FOR_EACH (const Benchmark, benchmark, pipeline->config->benchmarks) {
        environment_note_secrets(benchmark->env);
        FOR_EACH (const Variant, variant, benchmark->variants)
            environment_note_secrets(variant->env);
    }
}

/* What is switched off stays so. */
static void drop_amounts(Facts *thresholds)
{
    FOR_EACH (Fact, entry, thresholds) {
        if (!g_str_equal(entry->value, AMOUNT_OFF))
            *entry->value = '\0';
    }
}

/* Applies --threshold and the one metric to the config, and notes the config in the result. */
static void apply_request(const Request *request, Config *config, Result *result)
{
    FOR_EACH (Benchmark, benchmark, config->benchmarks) {
        GateRules *rules = &benchmark->rules;
        if (request->threshold) {
            rules->threshold = rules->gpu_threshold = *request->threshold;
            FOR_EACH_SIDE (side)
                drop_amounts(rules->thresholds[side]);
        }
        if (request->metric) {
            g_clear_pointer(&rules->gate, g_strfreev);
            strv_add(&rules->gate, request->metric);
            rules->by_default[SIDE_BASE] = rules->by_default[SIDE_HEAD] = false;
        }
    }
    g_free(result->gate);
    result->gate = g_strdup(config->name);
    result->config = g_strdup(config->text);
    result->fail_inconclusive = config->on_inconclusive == INCONCLUSIVE_FAILS;
    facts_merge(result->aliases, config->aliases);
}

static bool select_rows(Pipeline *pipeline, RowKind kind, GError **error)
{
    const Request *request = pipeline->request;
    note_secrets(pipeline);
    apply_request(request, pipeline->config, pipeline->result);
    GPtrArray *rows = pipeline->rows = selection_rows(request, pipeline->config, kind, error);
    if (!rows)
        return false;

    pipeline->all_rows = rows->len;
    for (guint i = rows->len; request->shards && i-- > 0;) {
        if (i % request->shards != request->shard - 1)
            g_ptr_array_remove_index(rows, i);
    }
    if (rows->len == 0) {
        comparison_report(pipeline->comparison, SEVERITY_NOTE, NULL,
                          "there are more shards than rows, and shard %u has none", request->shard);
        pipeline->comparison->skipped = true;
    }
    return true;
}

bool stage_select(Pipeline *pipeline, GError **error)
{
    return select_rows(pipeline, ROWS_WITH_COMMAND, error);
}

bool stage_select_variants(Pipeline *pipeline, GError **error)
{
    pipeline->config = pipeline->request->config;
    return select_rows(pipeline, ROWS_WITH_VARIANTS, error);
}
