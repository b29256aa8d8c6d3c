/* Everything that a side's tree holds before its build. */
#include "engine/stages/checkout.h"
#include "engine/stages/python.h"
#include "runner/workspace/inputs.h"
#include "runner/workspace/keeper.h"
#include "runner/workspace/side_dir.h"
#include "util/list.h"
#include "util/own.h"

#include <sys/stat.h>
#include <sys/statvfs.h>

#define MOST_NAMED 5

static bool link_inputs(Pipeline *pipeline, SideDir *dir, GError **error)
{
    const char *root = repository_directory(pipeline->repository);
    if (strv_empty(pipeline->config->inputs))
        return true;
    if (!root)
        return fail(error, "inputs: a bare repository has no work tree to take them from");
    if (!pipeline->inputs)
        pipeline->inputs =
            inputs_find(root, pipeline->config->inputs, pipeline->comparison->inputs, error);
    return (pipeline->inputs &&
            inputs_link(pipeline->inputs, dir->tree, pipeline->changed, error)) ||
           fail_within(error, "inputs: ");
}

/* Reading a file moves an access time that is this old, unless the file system keeps none. */
static bool watch_commit(const SideDir *dir, GError **error)
{
    g_autofree char *head = side_dir_locate(dir, ".git/HEAD");
    return own_set_times(head, (struct timespec){0}, TIME_UNCHANGED, error);
}

bool may_know_commit(const SideDir *dir)
{
    g_autofree char *head = side_dir_locate(dir, ".git/HEAD");
    struct stat status;
    struct statvfs disk;
    return stat(head, &status) == 0 && statvfs(head, &disk) == 0 &&
           (status.st_atime || disk.f_flag & ST_NOATIME);
}

SideDir *check_out_side(Pipeline *pipeline, const char *name, Side side, GError **error)
{
    SideDir *dir = workspace_add_side(pipeline->workspace, name, NULL, error);
    if (!dir)
        return NULL;
    side_dir_configure(dir, pipeline->recipes[side]->env);

    Overlay harness = {pipeline->config->harness, pipeline->harness_commit};
    if (!repository_checkout(pipeline->repository, side, &harness, dir->tree, error)) {
        fail_within(error, "cannot check out %s: ", side_names[side]);
        return NULL;
    }
    bool ready = watch_commit(dir, error) && link_inputs(pipeline, dir, error) &&
                 set_up_python(pipeline, dir, error);
    return ready ? dir : NULL;
}

void inputs_release(Pipeline *pipeline)
{
    g_autoptr(Inputs) inputs = g_steal_pointer(&pipeline->inputs);
    g_auto(GStrv) changed = inputs ? inputs_changed(inputs) : NULL;
    if (strv_empty(changed))
        return;
    inputs_restore(inputs);
    g_auto(GStrv) left = inputs_changed(inputs);
    g_autofree char *names = strv_summary(changed, MOST_NAMED);
    g_autofree char *names_left = strv_summary(left, MOST_NAMED);
    g_autofree char *folder = keeper_folder();
    g_autofree char *state =
        strv_empty(left)
            ? g_strconcat("Your files are restored, and what was written is in ", folder, NULL)
            : g_strdup_printf("Still changed in %s: %s", repository_directory(pipeline->repository),
                              names_left);
    comparison_report(pipeline->comparison, SEVERITY_INVALID, NULL,
                      "inputs changed during the run: %s\n%s\nBoth sides share them, so keep what "
                      "a run writes out of `inputs:`.",
                      names, state);
}
