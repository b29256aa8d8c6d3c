#include "engine/pack.h"
#include "engine/stages.h"
#include "runner/workspace/authors.h"

bool stage_lock(Pipeline *pipeline, GError **error)
{
    const char *project = pipeline->result->origin.project;
    g_autofree char *purpose =
        project ? g_strconcat("gating ", project, NULL) : g_strdup("comparing commands");
    if (!pipeline->lock && !(pipeline->lock = lock_acquire(purpose, error)))
        return false;
    pipeline->authors = authors_new();
    const char *packed = pipeline->pack ? pipeline->pack->workspace : NULL;
    pipeline->workspace =
        packed ? workspace_open_at(packed, error) : workspace_open(WORKSPACE_SIDES, error);
    return pipeline->workspace;
}
