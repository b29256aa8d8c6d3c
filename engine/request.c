#include "engine/request.h"

#include "runner/machine/describe.h"
#include "runner/process/shell.h"
#include "util/list.h"

Result *request_result(const Request *request, RunKind kind)
{
    Result *result = record_new(&result_type);
    result->id = g_uuid_string_random();
    result->kind = kind;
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

char *request_repeat(const Request *request, const Result *result)
{
    if (result->kind != KIND_RUN && result->kind != KIND_CALIBRATE)
        return NULL;
    const Comparison *comparison = result->comparisons->pdata[0];
    const Revision *sides = comparison->sides;
    bool dirty = request->dirty || sides[SIDE_HEAD].dirty; /* a pack's head may be */
    GString *command = g_string_new("noisegate ");
    g_string_append(command, run_kind_names[result->kind]);
    append_option(command, "base", result->kind == KIND_RUN ? sides[SIDE_BASE].commit : NULL);
    append_option(command, "head", dirty ? NULL : sides[SIDE_HEAD].commit);
    g_string_append(command, dirty ? " --dirty" : "");
    g_string_append(command, request->expect_change ? " --expect-change" : "");
    g_string_append(command, request->all ? " --all" : "");
    g_string_append(command, request->explain ? " --explain" : "");
    g_string_append(command, comparison->measure_only ? " --measure-only" : "");
    append_option(command, "config", request->config_path);
    FOR_EACH_TEXT (glob, request->only)
        append_option(command, "only", glob);
    FOR_EACH_TEXT (waiver, request->accept)
        append_option(command, "accept", waiver);
    if (request->threshold)
        g_string_append_printf(command, " --threshold %g%%", *request->threshold * 100);
    if (request->precision)
        g_string_append_printf(command, " --precision %g%%", request->precision * 100);
    g_string_append_printf(command, " --seed %u", request->seed);
    return g_string_free(command, FALSE);
}

char *request_gate_on_disk(const Request *request)
{
    g_autoptr(Config) config = config_load(request->config_path, NULL);
    return config ? g_strdup(config->name) : NULL;
}

bool request_is_whole(const Request *request)
{
    return request->shards <= 1 && strv_empty(request->only);
}
