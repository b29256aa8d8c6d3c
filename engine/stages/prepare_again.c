#include "engine/stages/prepare_again.h"

#include "engine/rehearse.h"
#include "engine/stages/artifacts.h"
#include "engine/stages/checkout.h"
#include "engine/stages/side_copy.h"
#include "runner/measure/tuner_cache.h"
#include "runner/measure/warm_up.h"
#include "runner/workspace/keeper.h"
#include "util/list.h"
#include "util/log.h"

/* A copy of base as it was before its `prepare`, or NULL if there is no way back to that. */
static SideDir *open_unprepared(Pipeline *pipeline, const char *name)
{
    const Build *build = &pipeline->builds[SIDE_BASE];
    if (build->record)
        return build->archive ? side_copy_open(pipeline, name, SIDE_BASE, NULL) : NULL;
    SideDir *copy = open_side(pipeline, name, SIDE_BASE, NULL);
    return copy && fill_side(pipeline, copy, SIDE_BASE, NULL) ? copy : NULL;
}

/* The same, with the variables that base was measured with. */
static SideDir *copy_base(Pipeline *pipeline)
{
    const SideDir *base = pipeline->dirs[SIDE_BASE];
    SideDir *copy = open_unprepared(pipeline, base->name);
    if (!copy)
        return NULL;
    g_ptr_array_unref(copy->env);
    copy->env = g_ptr_array_ref(base->env);
    g_hash_table_unref(copy->benchmark_envs);
    copy->benchmark_envs = g_hash_table_ref(base->benchmark_envs);
    return copy;
}

static bool fails(const Comparison *comparison, const MatrixRow *row)
{
    const BenchmarkRun *run = comparison_benchmark(comparison, row->name);
    FOR_EACH (const Metric, metric, run ? comparison->metrics : NULL) {
        if (metric_fails(metric) && run_has_metric(run, metric))
            return true;
    }
    return false;
}

/* The warm-up's findings are dropped, since base's own warm-up has reported them. */
static bool run_row(const Pipeline *pipeline, const MatrixRow *wanted, SideDir *copy, bool compiles)
{
    g_autoptr(Comparison) unheard = record_copy(pipeline->comparison);
    const char *command = wanted->benchmark->run;
    Arm arms[] = {{copy, command}, {copy, command, .comparison = unheard, .absent = true}};
    BenchmarkRow row = row_with_arms(wanted, arms, SIDE_COUNT);
    double timeout = pipeline->config->prepare_timeout;
    if (!compiles)
        return row_prepare(&row, SIDE_BASE, timeout, NULL);
    WarmUp warm_up = warm_up_of(&row, timeout);
    bool ran = !warm_up.failure && warm_up_arm(&warm_up, SIDE_BASE, &warm_up.failure);
    warm_up_clear(&warm_up);
    return ran;
}

static bool prepared_alike(const Keeper *kept, const Keeper *fresh)
{
    FOR_EACH (const Fact, step, fresh->archives) {
        Digest then = {0}, now = {0};
        if (strv_has(kept->earlier, step->name) &&
            !(side_copy_digest(facts_get(kept->archives, step->name), &then, NULL) &&
              side_copy_digest(step->value, &now, NULL) && digest_equal(then, now)))
            return false;
    }
    return true;
}

static bool compiled_alike(const Pipeline *pipeline, SideDir *copy)
{
    SideDir *base = pipeline->dirs[SIDE_BASE];
    g_autoptr(Stamps) stamps = pipeline_stamps(pipeline);
    g_autoptr(Inventory) kept = inventory_of_jit(base, stamps, NULL);
    g_autoptr(Inventory) fresh = inventory_of_jit(copy, stamps, NULL);
    g_auto(GStrv) tuned = tuner_cache_find_own(base, copy, NULL);
    return kept && fresh && g_tree_nnodes(fresh->items) && tuned && !*tuned &&
           inventory_holds(kept, fresh);
}

static bool comes_out_alike(Pipeline *pipeline, SideDir *copy)
{
    g_autoptr(Keeper) fresh = keeper_new(copy, NULL, REUSE_NONE);
    bool compiles = strv_has(pipeline->keeper->earlier, KEEPER_JIT), ran = false;
    if (!keeper_prepare_side(copy, pipeline->config, NULL, NULL))
        return false;
    FOR_EACH (const MatrixRow, row, pipeline->rows) {
        if (!fails(pipeline->comparison, row))
            continue;
        if (!prepared_alike(pipeline->keeper, fresh) || !run_row(pipeline, row, copy, compiles))
            return false;
        ran = true;
    }
    return prepared_alike(pipeline->keeper, fresh) &&
           (!compiles || !ran || compiled_alike(pipeline, copy));
}

bool prepare_again(Pipeline *pipeline)
{
    log_line("the verdict would be regression; checking what was kept of base");
    SideDir *copy = copy_base(pipeline);
    if (!copy || !comes_out_alike(pipeline, copy))
        return false;
    comparison_report(pipeline->comparison, SEVERITY_NOTE, NULL,
                      "base was prepared and compiled afresh, and came out the same");
    return true;
}
