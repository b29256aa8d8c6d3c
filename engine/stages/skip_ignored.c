#include "engine/stages.h"

#include "util/list.h"

bool stage_skip_ignored(Pipeline *pipeline, GError **error)
{
    if (!config_ignores_all(pipeline->config, pipeline->changed))
        return true;

    g_autofree char *paths = strv_summary(pipeline->changed, 5);
    g_autofree char *reason = *paths ? g_strconcat("only ignored files changed: ", paths, NULL)
                                     : g_strdup("base and head hold the same files");
    pipeline->comparison->artifacts.status = ARTIFACTS_IDENTICAL;
    if (pipeline->request->expect_change)
        return fail_with(error, ERROR_INVALID, "--expect-change was given, but %s", reason);
    comparison_report(pipeline->comparison, SEVERITY_NOTE, NULL, "%s", reason);
    pipeline->comparison->skipped = true;
    return true;
}
