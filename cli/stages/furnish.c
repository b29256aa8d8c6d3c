#include "cli/stages.h"

#include "runner/git/repository.h"

bool furnish_site(Pipeline *pipeline, Site *site, Side side, GError **error)
{
    Overlay harness = {pipeline->config->harness, NULL};
    return repository_checkout(pipeline->repository, side, &harness, site->tree, error) ||
           fail_within(error, "cannot check out %s: ", side_names[side]);
}
