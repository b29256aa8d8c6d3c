#include "engine/pipeline.h"

#include "engine/explain.h"
#include "engine/stages.h"
#include "engine/stages/checkout.h"
#include "gate/model/redact.h"
#include "runner/process/cancel.h"
#include "runner/workspace/authors.h"
#include "runner/workspace/inputs.h"

struct Mode {
    RunKind kind;
    Stage *const *stages;
    bool explains; /* once they have all succeeded */
};

// clang-format off
static Stage *const gating[] = {
    stage_head, stage_base, stage_changes,
    stage_configure, stage_note_secrets,
    stage_select, stage_skip_ignored, stage_find_edits, stage_waivers, stage_check_harness,
    stage_lock, stage_build, stage_artifacts, stage_prove_fresh, stage_expect, stage_test,
    stage_same_env, stage_prepare, stage_measure, stage_jit, stage_acceptance,
    NULL};

static Stage *const measuring[] = {
    stage_head, stage_base, stage_changes,
    stage_configure_unjudged, stage_note_secrets, stage_select, stage_skip_ignored, stage_find_edits,
    stage_lock, stage_build, stage_artifacts, stage_prove_fresh,
    stage_same_env, stage_prepare, stage_measure, stage_jit, stage_ungate,
    NULL};

static Stage *const calibrating[] = {
    stage_head, stage_base_is_head, stage_changes,
    stage_configure_head, stage_note_secrets, stage_select, stage_check_harness,
    stage_lock, stage_build, stage_artifacts, stage_check_reproducible, stage_test,
    stage_same_env, stage_prepare, stage_measure, stage_jit,
    NULL};

static Stage *const looking_back[] = {
    stage_head, stage_base, stage_changes,
    stage_configure_yardstick, stage_note_secrets, stage_select, stage_skip_ignored,
    stage_lock, stage_build, stage_artifacts,
    stage_same_env, stage_prepare, stage_measure, stage_jit,
    NULL};

static Stage *const checking[] = {
    stage_work_tree, stage_configure_head, stage_note_secrets, stage_select,
    stage_lock, stage_build_head, stage_find_artifacts, stage_test, stage_try_rows,
    NULL};

static Stage *const comparing[] = {
    stage_select_variants, stage_note_secrets, stage_lock, stage_measure_variants,
    NULL};
// clang-format on

const Mode mode_run = {KIND_RUN, gating, .explains = true};
const Mode mode_measure = {KIND_RUN, measuring, .explains = true};
const Mode mode_calibrate = {KIND_CALIBRATE, calibrating, .explains = true};
const Mode mode_bisect = {KIND_BISECT, looking_back};
const Mode mode_backfill = {KIND_RUN, looking_back};
const Mode mode_check = {KIND_RUN, checking};
const Mode mode_compare = {KIND_COMPARE, comparing};

static bool run_stages(Pipeline *pipeline, Stage *const *stages, GError **error)
{
    for (Stage *const *stage = stages; *stage && !pipeline->comparison->skipped; stage++) {
        if (!(*stage)(pipeline, error) || !cancel_check(error))
            return false;
    }
    return true;
}

/* The lock goes last: removing two build trees would disturb the next gate's timing. */
static void pipeline_clear(Pipeline *pipeline)
{
    g_clear_pointer(&pipeline->workspace, workspace_close);
    g_clear_pointer(&pipeline->inputs, inputs_close);
    g_clear_pointer(&pipeline->authors, authors_free);
    g_clear_pointer(&pipeline->repository, repository_close);
    g_clear_pointer(&pipeline->lock, lock_release);
    g_clear_pointer(&pipeline->rows, g_ptr_array_unref);
    g_ptr_array_unref(pipeline->configs);
    g_strfreev(pipeline->changed);
}

Result *pipeline_run(const Mode *mode, const Request *request)
{
    g_autoptr(GTimer) timer = g_timer_new();
    Result *result = request_result(request, mode->kind);
    Pipeline pipeline = {.request = request,
                         .result = result,
                         .comparison = result->comparisons->pdata[0],
                         .configs = g_ptr_array_new_with_free_func((GDestroyNotify)config_free)};
    g_autoptr(GError) error = NULL;
    if (!run_stages(&pipeline, mode->stages, &error))
        comparison_report_error(pipeline.comparison, NULL, error);
    report_changed_inputs(&pipeline);
    if (mode->explains && !error && !pipeline.comparison->skipped)
        explain_changes(&pipeline);
    pipeline_clear(&pipeline);

    result->seconds = g_timer_elapsed(timer, NULL);
    result_redact(result);
    result_conclude(result);
    return result;
}
