#include "engine/stages.h"

bool stage_lock(Pipeline *pipeline, GError **error)
{
    const char *project = pipeline->result->origin.project;
    g_autofree char *purpose =
        project ? g_strconcat("gating ", project, NULL) : g_strdup("comparing commands");
    pipeline->lock = lock_acquire(purpose, error);
    return pipeline->lock && (pipeline->workspace = workspace_open(error));
}
