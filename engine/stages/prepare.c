#include "engine/stages.h"

#include "runner/workspace/side_dir.h"

bool stage_prepare(Pipeline *pipeline, GError **error)
{
    FOR_EACH_SIDE (side) {
        if (!side_dir_prepare(pipeline->dirs[side], pipeline->config, NULL, error))
            return false;
    }
    return true;
}
