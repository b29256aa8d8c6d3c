#include "cli/stages.h"

#include "runner/machine.h"
#include "runner/site.h"

Site *site_for_side(Pipeline *pipeline, const char *name, Side side, GError **error)
{
    Site *site = workspace_add_site(pipeline->workspace, name, NULL, error);
    if (!site)
        return NULL;
    site_configure(site, pipeline->recipes[side]->env);
    return furnish_site(pipeline, site, side, error) ? site : NULL;
}

bool build_site(Pipeline *pipeline, Site *site, Side side, GError **error)
{
    const char *build = pipeline->recipes[side]->build;
    g_autofree char *activity = g_strconcat("building ", site->name, NULL);
    return !build || site_run(site, activity, build, pipeline->config->build_timeout, NULL, error);
}

static bool make_side(Pipeline *pipeline, Side side, GError **error)
{
    Site *site = pipeline->sites[side] = site_for_side(pipeline, side_names[side], side, error);
    if (!site)
        return false;
    Revision *revision = &pipeline->comparison->sides[side];
    revision->build = g_strdup(pipeline->recipes[side]->build);
    facts_merge(revision->env, site->env);
    facts_merge(revision->env, pipeline->recipes[side]->env);

    g_autofree char *snapshot = shared_packages_snapshot(pipeline);
    return build_site(pipeline, site, side, error) &&
           shared_packages_unchanged(pipeline, snapshot, error);
}

bool stage_build(Pipeline *pipeline, GError **error)
{
    FOR_EACH_SIDE (side) {
        if (!make_side(pipeline, side, error))
            return false;
    }
    g_auto(GStrv) env = site_environment(pipeline->sites[SIDE_HEAD]);
    machine_describe_tools(&pipeline->comparison->hardware, env);
    return true;
}
