#include "engine/stages.h"

#include "runner/workspace/side_dir.h"

bool stage_test(Pipeline *pipeline, GError **error)
{
    const Config *config = pipeline->config;
    if (!config->test || side_dir_run(pipeline->dirs[SIDE_HEAD], "testing head", config->test,
                                      config->build_timeout, NULL, error))
        return true;
    pipeline->builds[SIDE_BASE].earlier = false; /* building it again would not help */
    if (error_is(*error, ERROR_FAILED))
        (*error)->code = ERROR_INVALID;
    return false;
}
