#include "cli/run_options.h"
#include "config/values.h"
#include "engine/actions.h"
#include "runner/process/cancel.h"

#define MOST_SHARDS 256

static bool parse_shard(const char *text, Request *request, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(text, "/", -1);
    guint64 shard, shards;
    if (g_strv_length(parts) != 2 ||
        !g_ascii_string_to_unsigned(parts[1], 10, 1, MOST_SHARDS, &shards, NULL) ||
        !g_ascii_string_to_unsigned(parts[0], 10, 1, shards, &shard, NULL))
        return fail(error, "--shard: `%s` is not I/N, with I from 1 to N and N at most %d", text,
                    MOST_SHARDS);
    request->shard = (guint)shard;
    request->shards = (guint)shards;
    return true;
}

static bool set_deadline(const char *text, GError **error)
{
    double seconds;
    if (!value_duration(text, &seconds, error))
        return fail_within(error, "--deadline: ");
    cancel_set_deadline(seconds);
    return true;
}

static bool check_from(const Request *request, GError **error)
{
    const char *other = request->dirty         ? "dirty"
                        : request->fresh       ? "fresh"
                        : request->config_path ? "config"
                                               : NULL;
    return !request->from || !other ||
           fail(error, "--from builds nothing, so give --%s to `noisegate build`", other);
}

bool command_run(Call *call, GError **error)
{
    RunOptions options = {0};
    Request *request = &options.request;
    const char *shard = NULL, *deadline = NULL;
    bool measure_only = false;
    const GOptionEntry entries[] = {
        CHANGE_OPTIONS(options),
        OPTION_TEXT("from", &request->from, "FILE",
                    "Measure the sides that `noisegate build` packed"),
        OPTION_TEXT("shard", &shard, "I/N", "Measure the I-th of N parts of the benchmarks"),
        OPTION_TEXT("deadline", &deadline, "20m", "End the whole run by then"),
        OPTION_FLAG("all", &request->all, "Measure untouched cases like any other"),
        OPTION_FLAG("expect-change", &request->expect_change, "Exit 3 unless the artifacts differ"),
        OPTION_FLAG("measure-only", &measure_only, "Report the changes, and fail for none"),
        OPTION_FLAG("explain", &request->explain, "Give the causes of improvements too"),
        RUN_OPTIONS(options),
        {0},
    };
    if (!run_options_parse(call, entries, &options, error) ||
        (shard && !parse_shard(shard, request, error)) || !check_from(request, error) ||
        (deadline && !set_deadline(deadline, error)))
        return false;

    g_autoptr(Actions) actions = actions_open();
    const Mode *mode = measure_only ? (request->from ? &mode_measure_pack : &mode_measure)
                                    : (request->from ? &mode_run_pack : &mode_run);
    g_autoptr(Result) result = run_options_gate(&options, mode, actions);
    cancel_lift_deadline();
    call->status = deliver(result, &options.delivery);
    actions_publish(actions, result, &options.delivery);
    return true;
}
