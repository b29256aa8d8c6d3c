#include "cli/stages.h"

#include "runner/site.h"

bool stage_test(Pipeline *pipeline, GError **error)
{
    const Config *config = pipeline->config;
    if (!config->test || site_run(pipeline->sites[SIDE_HEAD], "testing head", config->test,
                                  config->build_timeout, NULL, error))
        return true;
    if (error_is(*error, ERROR_FAILED))
        (*error)->code = ERROR_INVALID;
    return false;
}
