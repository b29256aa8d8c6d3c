/* A change to a file that nothing reads passes unmeasured, as when `requirements.txt` asks for a
 * new version and no command installs it. The report names such files. */
#include "engine/stages.h"

#include "util/list.h"
#include "util/text.h"

#define MOST_NAMED 5

/* The config is read by noisegate, and a file that head has deleted cannot be read. */
static GStrv changed_in_head(const Pipeline *pipeline)
{
    const char *config = pipeline->request->config_path;
    g_autofree char *config_name = g_path_get_basename(config ? config : CONFIG_FILE);
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    FOR_EACH_TEXT (name, pipeline->changed) {
        g_autofree char *path = side_dir_locate(pipeline->dirs[SIDE_HEAD], name);
        if (!config_ignores(pipeline->config, name) && !path_matches_one(config_name, name) &&
            g_file_test(path, G_FILE_TEST_IS_REGULAR))
            g_strv_builder_add(paths, name);
    }
    return g_strv_builder_end(paths);
}

/* A run of only some rows cannot tell what the others read. */
bool stage_watch_changes(Pipeline *pipeline, GError **error G_GNUC_UNUSED)
{
    if (request_is_whole(pipeline->request))
        pipeline->dirs[SIDE_HEAD]->unread = changed_in_head(pipeline);
    return true;
}

/* In a run that broke, a benchmark may have failed before it got to a file. */
bool stage_name_unread(Pipeline *pipeline, GError **error G_GNUC_UNUSED)
{
    GStrv unread = pipeline->dirs[SIDE_HEAD]->unread;
    g_autofree char *names = strv_summary(unread, MOST_NAMED);
    if (!strv_empty(unread) && comparison_verdict(pipeline->comparison) < RUN_INVALID)
        comparison_report(pipeline->comparison, SEVERITY_NOTE, NULL,
                          "changed, but read by no build or benchmark, and so not measured: %s",
                          names);
    return true;
}
