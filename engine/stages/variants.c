/* Measures the variants of a config in the current folder: nothing is checked out or built. The
 * result gets a comparison for each variant against its benchmark's first. */
#include "engine/stages/measure.h"

#include "runner/workspace/keeper.h"
#include "util/list.h"

/* Each variant has a side dir for its caches, which lasts from row to row. */
static SideDir *dir_of(Pipeline *pipeline, const Variant *variant, GError **error)
{
    SideDir *dir = workspace_find_side(pipeline->workspace, variant->name);
    if (dir)
        return dir;
    g_autofree char *here = g_get_current_dir();
    if (!(dir = workspace_add_side(pipeline->workspace, variant->name, here, error)))
        return NULL;
    side_dir_configure(dir, pipeline->config->env);
    return keeper_prepare_side(dir, pipeline->config, variant->env, error) ? dir : NULL;
}

static Comparison *comparison_of(const Pipeline *pipeline, const SideDir *base, const SideDir *head)
{
    Result *result = pipeline->result;
    FOR_EACH (Comparison, comparison, result->comparisons) {
        if (g_strcmp0(comparison->sides[SIDE_BASE].label, base->name) == 0 &&
            g_strcmp0(comparison->sides[SIDE_HEAD].label, head->name) == 0)
            return comparison;
    }
    Comparison *first = result->comparisons->pdata[0], *comparison = first;
    if (first->sides[SIDE_BASE].label) {
        comparison = record_append(result->comparisons, &comparison_type);
        record_assign(&hardware_type, &comparison->hardware, &first->hardware);
    }
    FOR_EACH_SIDE (side) {
        const SideDir *dir = side == SIDE_BASE ? base : head;
        comparison->sides[side].label = g_strdup(dir->name);
        facts_merge(comparison->sides[side].env, dir->env);
        facts_merge(comparison->sides[side].env, pipeline->config->env);
    }
    return comparison;
}

static bool arms_of_variants(Pipeline *pipeline, BenchmarkRow *row, GError **error)
{
    const GPtrArray *variants = row->benchmark->variants;
    Arm *arms = row->arms = g_new0(Arm, variants->len);
    row->arm_count = variants->len;
    row->rivals = true;
    for (guint i = 0; i < variants->len; i++) {
        const Variant *variant = variants->pdata[i];
        if (!(arms[i].dir = dir_of(pipeline, variant, error)))
            return false;
        arms[i].command = variant->run ? variant->run : row->benchmark->run;
        arms[i].env = variant->env;
        arms[i].comparison = i ? comparison_of(pipeline, arms[0].dir, arms[i].dir) : NULL;
    }
    return true;
}

bool stage_measure_variants(Pipeline *pipeline, GError **error)
{
    return measure_rows(pipeline, arms_of_variants, NULL, error);
}
