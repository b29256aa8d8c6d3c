#include "cli/pipeline.h"

#include "cli/stages.h"
#include "runner/cancel.h"
#include "runner/git/repository.h"
#include "runner/machine.h"
#include "runner/shell.h"
#include "util/list.h"

static const struct {
    Stage *run;
    bool checks; /* it judges the change, which is of no use once the change is history */
} stages[] = {
    {stage_commits},          {stage_configure}, {stage_triage},    {stage_waivers, true},
    {stage_machine},          {stage_build},     {stage_artifacts}, {stage_expect, true},
    {stage_test, true},       {stage_measure},   {stage_jit},       {stage_profile, true},
    {stage_acceptance, true},
};

Result *request_result(const Request *request)
{
    Result *result = record_new(&result_type);
    result->id = g_uuid_string_random();
    result->kind = request->kind;
    result->version = g_strdup(NOISEGATE_VERSION);
    result->time = g_get_real_time() / G_USEC_PER_SEC;
    result->seed = request->seed;
    result->shard = request->shard;
    result->shards = request->shards;
    result->note = g_strdup(request->note);
    if (request->origin)
        record_assign(&origin_type, &result->origin, request->origin);
    Comparison *comparison = record_append(result->comparisons, &comparison_type);
    machine_describe(&comparison->hardware);
    return result;
}

static void append_option(GString *command, const char *option, const char *value)
{
    g_autofree char *quoted = value ? shell_quote(value) : NULL;
    if (value)
        g_string_append_printf(command, " --%s %s", option, quoted);
}

static char *repeating_command(const Request *request, const Comparison *comparison)
{
    const Revision *sides = comparison->sides;
    GString *command = g_string_new("noisegate ");
    g_string_append(command, run_kind_names[request->kind]);
    append_option(command, "base", request->kind == KIND_RUN ? sides[SIDE_BASE].commit : NULL);
    append_option(command, "head", request->dirty ? NULL : sides[SIDE_HEAD].commit);
    g_string_append(command, request->dirty ? " --dirty" : "");
    g_string_append(command, request->expect_change ? " --expect-change" : "");
    append_option(command, "config", request->config_path);
    FOR_EACH_TEXT (glob, request->only)
        append_option(command, "only", glob);
    FOR_EACH_TEXT (waiver, request->accept)
        append_option(command, "accept", waiver);
    if (request->threshold)
        g_string_append_printf(command, " --threshold %g%%", *request->threshold * 100);
    g_string_append_printf(command, " --seed %u", request->seed);
    return g_string_free(command, FALSE);
}

static bool run_stages(Pipeline *pipeline, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(stages) && !pipeline->comparison->skipped; i++) {
        if (stages[i].checks && pipeline->request->retrospective)
            continue;
        if (!stages[i].run(pipeline, error) || !cancel_check(error))
            return false;
    }
    return true;
}

/* The lock goes last: removing two build trees would disturb the next gate's timing. */
static void pipeline_clear(Pipeline *pipeline)
{
    inputs_release(pipeline);
    g_clear_pointer(&pipeline->workspace, workspace_close);
    g_clear_pointer(&pipeline->repository, repository_close);
    g_clear_pointer(&pipeline->lock, lock_release);
    g_ptr_array_unref(pipeline->configs);
    g_strfreev(pipeline->changed);
}

/* A run that broke before it read a config still has to find its own gate's comment. */
static void name_from_disk(const Request *request, Result *result)
{
    g_autoptr(Config) config =
        config_load(request->config_path ? request->config_path : CONFIG_FILE, NULL);
    result->gate = config ? g_strdup(config->name) : NULL;
}

Result *pipeline_run(const Request *request)
{
    g_autoptr(GTimer) timer = g_timer_new();
    Result *result = request_result(request);
    Pipeline pipeline = {.request = request,
                         .result = result,
                         .comparison = result->comparisons->pdata[0],
                         .configs = g_ptr_array_new_with_free_func((GDestroyNotify)config_free)};
    g_autoptr(GError) error = NULL;
    if (!run_stages(&pipeline, &error))
        comparison_report_error(pipeline.comparison, NULL, error);
    pipeline_clear(&pipeline);
    if (request->actions && !result->config && !result->gate)
        name_from_disk(request, result);

    result->repeat =
        request->retrospective ? NULL : repeating_command(request, pipeline.comparison);
    result->seconds = g_timer_elapsed(timer, NULL);
    result_conclude(result);
    return result;
}
