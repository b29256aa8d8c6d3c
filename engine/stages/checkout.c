#include "engine/stages/checkout.h"
#include "engine/stages/python.h"
#include "runner/workspace/access_times.h"
#include "runner/workspace/inputs.h"
#include "runner/workspace/side_dir.h"
#include "util/file.h"
#include "util/list.h"

#define MOST_NAMED 5

bool stage_list_files(Pipeline *pipeline, GError **error)
{
    FOR_EACH_SIDE (side) {
        if (!(pipeline->paths[side] = repository_paths(pipeline->repository, side, error)))
            return false;
    }
    return find_python(pipeline, error);
}

/* With --out, an input may be missing: only the machine that measures needs it. That machine may
 * have no clone, and then the inputs are looked for in the current folder. */
static bool open_inputs(Pipeline *pipeline, GError **error)
{
    if (pipeline->inputs || !list_at(pipeline->config->inputs, 0))
        return true;
    g_autofree char *here = g_get_current_dir();
    const char *root = pipeline->repository ? repository_directory(pipeline->repository) : NULL;
    pipeline->inputs =
        inputs_open(pipeline->workspace, root ? root : here, pipeline->config->inputs,
                    pipeline->request->out, pipeline->comparison->inputs, error);
    return pipeline->inputs || fail_within(error, "inputs: ");
}

bool link_inputs(const Pipeline *pipeline, const SideDir *dir, GError **error)
{
    return !pipeline->inputs ||
           inputs_link(pipeline->inputs, dir->tree, pipeline->changed, error) ||
           fail_within(error, "inputs: ");
}

/* Checking out has itself read .git/HEAD. The wait is because a read in the same clock tick as the
 * file's writing would not show. */
static bool watch_reads(const SideDir *dir, GError **error)
{
    file_await_tick();
    return forget_reads(dir, (char *[]){".git/HEAD", NULL}, error);
}

SideDir *open_side(Pipeline *pipeline, const char *name, Side side, GError **error)
{
    if (!open_inputs(pipeline, error))
        return NULL;
    SideDir *dir = workspace_add_side(pipeline->workspace, name, NULL, error);
    if (!dir)
        return NULL;
    side_dir_configure(dir, pipeline->recipes[side]->env);
    dir->modules = pipeline->python.modules;
    return dir;
}

bool fill_side(const Pipeline *pipeline, SideDir *dir, Side side, GError **error)
{
    Overlay harness = {pipeline->config->harness, pipeline->request->yardstick};
    if (!repository_checkout(pipeline->repository, side, &harness, dir->tree, error))
        return fail_within(error, "cannot check out %s: ", side_names[side]);
    return watch_reads(dir, error) && link_inputs(pipeline, dir, error) &&
           set_up_python(pipeline, dir, error);
}

void note_variables(Pipeline *pipeline, Side side)
{
    Facts *noted = pipeline->comparison->sides[side].env;
    facts_merge(noted, pipeline->dirs[side] ? pipeline->dirs[side]->env : NULL);
    facts_merge(noted, pipeline->recipes[side]->env);
}

void report_changed_inputs(Pipeline *pipeline)
{
    g_autoptr(GError) error = NULL;
    g_auto(GStrv) changed = pipeline->inputs ? inputs_damaged(pipeline->inputs, &error) : NULL;
    g_autofree char *names = strv_summary(changed, MOST_NAMED);
    if (error)
        comparison_report_error(pipeline->comparison, NULL, error);
    else if (!strv_empty(changed))
        comparison_report(
            pipeline->comparison, SEVERITY_INVALID, NULL,
            "inputs changed during the run: %s\nBoth sides share one copy of each, "
            "so keep what a run writes out of `inputs:`. Your own files are untouched.",
            names);
}
