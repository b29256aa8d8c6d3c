/* Compares the code that each side compiled at run time. --expect-change is judged here too, since
 * only now is all of each side's code known. */
#include "engine/stages/artifacts.h"

static bool compare_caches(Pipeline *pipeline, GError **error)
{
    g_autoptr(Stamps) stamps = pipeline_stamps(pipeline);
    g_autoptr(Inventory) base = inventory_of_jit(pipeline->dirs[SIDE_BASE], stamps, error);
    g_autoptr(Inventory) head =
        base ? inventory_of_jit(pipeline->dirs[SIDE_HEAD], stamps, error) : NULL;
    Artifacts *artifacts = &pipeline->comparison->artifacts;
    if (!head || !artifacts_compare(artifacts, base, head, error))
        return false;

    /* With a `build` and no `artifacts`, equal caches do not show that all the code is equal. */
    if (artifacts->status == ARTIFACTS_UNDECLARED && artifacts->files->len &&
        !pipeline->recipes[SIDE_HEAD]->build)
        artifacts->status = ARTIFACTS_IDENTICAL;
    return true;
}

bool stage_jit(Pipeline *pipeline, GError **error)
{
    if (!compare_caches(pipeline, error))
        return false;
    ArtifactStatus status = pipeline->comparison->artifacts.status;
    if (pipeline->request->expect_change && status != ARTIFACTS_DIFFER)
        comparison_report(pipeline->comparison, SEVERITY_INVALID, NULL,
                          "--expect-change was given, but %s",
                          status == ARTIFACTS_UNDECLARED
                              ? "no `artifacts:` are declared, so no change can be shown"
                              : "the artifacts are identical");
    return true;
}
