#include "engine/stages/build.h"

#include "engine/stages/checkout.h"
#include "engine/stages/python.h"
#include "runner/machine/describe.h"
#include "runner/workspace/side_dir.h"

bool build_side(Pipeline *pipeline, SideDir *dir, Side side, GError **error)
{
    const char *build = pipeline->recipes[side]->build;
    g_autofree char *activity = g_strconcat("building ", dir->name, NULL);
    return !build ||
           side_dir_run(dir, activity, build, pipeline->config->build_timeout, NULL, error);
}

static bool make_side(Pipeline *pipeline, Side side, GError **error)
{
    SideDir *dir = pipeline->dirs[side] = check_out_side(pipeline, side_names[side], side, error);
    if (!dir)
        return false;
    Revision *revision = &pipeline->comparison->sides[side];
    revision->build = g_strdup(pipeline->recipes[side]->build);
    facts_merge(revision->env, dir->env);
    facts_merge(revision->env, pipeline->recipes[side]->env);

    g_autofree char *state = shared_packages_state(pipeline);
    return build_side(pipeline, dir, side, error) &&
           shared_packages_unchanged(pipeline, state, error);
}

bool stage_build(Pipeline *pipeline, GError **error)
{
    FOR_EACH_SIDE (side) {
        if (!make_side(pipeline, side, error))
            return false;
    }
    g_auto(GStrv) env = side_dir_environment(pipeline->dirs[SIDE_HEAD]);
    machine_describe_tools(&pipeline->comparison->hardware, env);
    return true;
}
