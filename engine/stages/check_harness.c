/* Both sides run head's copy of the `harness:` files. These are warnings about that. */
#include "engine/stages.h"

#include "util/list.h"
#include "util/text.h"

#define MOST_NAMED 5

static void flag_harness_edits(Pipeline *pipeline)
{
    g_autoptr(GStrvBuilder) matching = g_strv_builder_new();
    FOR_EACH_TEXT (path, pipeline->changed) {
        if (path_matches(pipeline->config->harness, path))
            g_strv_builder_add(matching, path);
    }
    g_auto(GStrv) edited = g_strv_builder_end(matching);
    g_autofree char *names = strv_summary(edited, MOST_NAMED);
    if (!strv_empty(edited))
        comparison_report(pipeline->comparison, SEVERITY_WARNING, NULL,
                          "the harness was edited, and both sides ran head's copy: %s; if base "
                          "cannot work with it, commit the trailer `" WAIVER_TRAILER
                          ": * harness REASON`",
                          names);
}

static bool matches_any(const char *pattern, char *const *paths)
{
    FOR_EACH_TEXT (path, paths) {
        if (path_matches_one(pattern, path))
            return true;
    }
    return false;
}

/* A misspelt pattern would silently leave each side its own workload. */
static void flag_idle_patterns(Pipeline *pipeline)
{
    FOR_EACH_TEXT (pattern, pipeline->config->harness) {
        if (!matches_any(pattern, pipeline->paths[SIDE_HEAD]) &&
            !matches_any(pattern, pipeline->changed))
            comparison_report(pipeline->comparison, SEVERITY_WARNING, NULL,
                              "`harness:` names `%s`, which matches no tracked file", pattern);
    }
}

bool stage_check_harness(Pipeline *pipeline, GError **error G_GNUC_UNUSED)
{
    flag_harness_edits(pipeline);
    flag_idle_patterns(pipeline);
    return true;
}
