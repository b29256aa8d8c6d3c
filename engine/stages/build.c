#include "engine/stages/checkout.h"
#include "engine/stages/python.h"
#include "runner/machine/describe.h"
#include "runner/workspace/authors.h"
#include "runner/workspace/side_dir.h"

static bool make_side(Pipeline *pipeline, Side side, double *seconds, GError **error)
{
    SideDir *dir = pipeline->dirs[side] = check_out_side(pipeline, side_names[side], side, error);
    if (!dir)
        return false;
    Revision *revision = &pipeline->comparison->sides[side];
    revision->build = g_strdup(pipeline->recipes[side]->build);
    facts_merge(revision->env, dir->env);
    facts_merge(revision->env, pipeline->recipes[side]->env);

    g_autofree char *state = NULL;
    if (!shared_packages_state(pipeline, &state, error))
        return false;
    g_autofree char *activity = g_strconcat("building ", dir->name, NULL);
    g_autoptr(GTimer) timer = g_timer_new();
    if (revision->build &&
        !side_dir_run(dir, activity, revision->build, pipeline->config->build_timeout, NULL, error))
        return false;
    *seconds = g_timer_elapsed(timer, NULL);
    if ((dir->authors = pipeline->authors))
        authors_credit(dir->authors, dir, true);
    return shared_packages_unchanged(pipeline, state, error);
}

bool stage_build(Pipeline *pipeline, GError **error)
{
    pipeline->authors = authors_new();
    double *seconds = pipeline->build_seconds;
    FOR_EACH_SIDE (side) {
        if (!make_side(pipeline, side, &seconds[side], error))
            return false;
    }
    if (pipeline->recipes[SIDE_BASE]->build && pipeline->recipes[SIDE_HEAD]->build)
        comparison_add_timing(pipeline->comparison, "artifacts", "artifacts:build_time",
                              SOURCE_ARTIFACT, seconds);
    g_auto(GStrv) env = side_dir_environment(pipeline->dirs[SIDE_HEAD]);
    machine_describe_tools(&pipeline->comparison->hardware, env);
    return true;
}

bool stage_build_head(Pipeline *pipeline, GError **error)
{
    return make_side(pipeline, SIDE_HEAD, &pipeline->build_seconds[SIDE_HEAD], error);
}
