#include "engine/bisect.h"
#include "cli/run_options.h"
#include "report/blame.h"

bool command_bisect(Call *call, GError **error)
{
    RunOptions options = {0};
    bool first_parent = false;
    const GOptionEntry entries[] = {
        OPTION_TEXT("metric", &options.request.metric, "ID",
                    "The metric that got worse, or better"),
        OPTION_FLAG("first-parent", &first_parent, "Blame a merge without looking inside it"),
        OPTION_FRESH(options),
        OPTION_YARDSTICK(options),
        RUN_OPTIONS(options),
        {0},
    };
    if (!run_options_parse(call, entries, &options, error))
        return false;
    GStrv ends = call->arguments;
    if (g_strv_length(ends) != 2 || !options.request.metric)
        return fail(error, "give an older commit, a newer one and a metric: %s",
                    call->command->example);
    BisectPlan plan = {options.request, ends[0], ends[1], first_parent, options.delivery.db};
    g_autoptr(Blame) blame = bisect_run(plan, error);
    if (!blame)
        return false;
    g_autofree char *text = report_blame(blame, stdout_wants_colour());
    g_autoptr(cJSON) json = record_write(&blame_type, blame, cJSON_CreateObject());
    return command_print(text, json, options.delivery.json, error);
}
