/* Compares the code that each side compiled at run time. --expect-change is judged here too, since
 * only now is all of each side's code known. */
#include "engine/stages/artifacts.h"
#include "runner/workspace/keeper.h"
#include "util/list.h"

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

/* `first_run` shows the time for compiling and filling caches, so it goes if base's were reused. */
static void note_reuse(const Keeper *keeper, Comparison *comparison)
{
    for (guint i = keeper->uncompiled ? 0 : comparison->metrics->len; i-- > 0;) {
        const Metric *metric = comparison->metrics->pdata[i];
        if (metric->source == SOURCE_PROCESS && g_str_equal(metric_measure(metric), "first_run"))
            g_ptr_array_remove_index(comparison->metrics, i);
    }
    g_autofree char *steps = strv_summary(keeper->earlier, 3);
    if (keeper->earlier)
        comparison_report(comparison, SEVERITY_NOTE, NULL, "reused the kept result of %s", steps);
}

bool stage_jit(Pipeline *pipeline, GError **error)
{
    if (!compare_caches(pipeline, error))
        return false;
    if (pipeline->keeper)
        note_reuse(pipeline->keeper, pipeline->comparison);
    if (pipeline->keeper && comparison_verdict(pipeline->comparison) < RUN_INVALID)
        keeper_end_rows(pipeline->keeper);
    ArtifactStatus status = pipeline->comparison->artifacts.status;
    if (pipeline->request->expect_change && status != ARTIFACTS_DIFFER)
        comparison_report(pipeline->comparison, SEVERITY_INVALID, NULL,
                          "--expect-change was given, but %s",
                          status == ARTIFACTS_UNDECLARED
                              ? "no `artifacts:` are declared, so no change can be shown"
                              : "the artifacts are identical");
    return true;
}
