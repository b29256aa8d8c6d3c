#include "cli/stages.h"

bool stage_machine(Pipeline *pipeline, GError **error)
{
    const char *project = pipeline->result->origin.project;
    g_autofree char *purpose = g_strconcat("gating ", project, NULL);
    pipeline->lock = lock_acquire(purpose, error);
    return pipeline->lock && (pipeline->workspace = workspace_open(error));
}
