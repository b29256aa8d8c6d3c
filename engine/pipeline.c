#include "engine/pipeline.h"

#include "engine/explain.h"
#include "engine/pack.h"
#include "engine/stages/checkout.h"
#include "engine/stages/confirm.h"
#include "gate/model/redact.h"
#include "runner/process/cancel.h"
#include "runner/workspace/authors.h"
#include "runner/workspace/inputs.h"
#include "runner/workspace/side_archive.h"

struct Mode {
    RunKind kind;
    Stage *const *stages;
    Stage *ending; /* follows them, even if they skip, unless the run is broken */
    bool explains; /* once they have all succeeded */
};

// clang-format off
static Stage *const gating[] = {
    stage_head, stage_base, stage_changes,
    stage_configure, stage_note_secrets,
    stage_select, stage_skip_ignored, stage_find_edits, stage_waivers, stage_check_harness,
    stage_lock, stage_build, stage_artifacts, stage_confirm,
    stage_prove_fresh, stage_expect, stage_test,
    stage_same_env, stage_prepare, stage_measure, stage_jit, stage_acceptance,
    NULL};

static Stage *const measuring[] = {
    stage_head, stage_base, stage_changes,
    stage_configure_unjudged, stage_note_secrets, stage_select, stage_skip_ignored, stage_find_edits,
    stage_lock, stage_build, stage_artifacts, stage_prove_fresh,
    stage_same_env, stage_prepare, stage_measure, stage_jit, stage_ungate,
    NULL};

static Stage *const packing[] = {
    stage_head, stage_base, stage_changes,
    stage_configure, stage_note_secrets,
    stage_select, stage_skip_ignored, stage_find_edits, stage_waivers, stage_check_harness,
    stage_lock, stage_build, stage_artifacts, stage_prove_fresh, stage_expect,
    NULL};

static Stage *const gating_a_pack[] = {
    stage_open_pack,
    stage_configure, stage_note_secrets, stage_select, stage_skip_ignored, stage_waivers,
    stage_lock, stage_unpack, stage_test,
    stage_same_env, stage_prepare, stage_measure, stage_jit, stage_acceptance,
    stage_flag_unconfirmed,
    NULL};

static Stage *const measuring_a_pack[] = {
    stage_open_pack,
    stage_configure_unjudged, stage_note_secrets, stage_select, stage_skip_ignored,
    stage_lock, stage_unpack,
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
    stage_lock, stage_build, stage_artifacts, stage_confirm,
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
const Mode mode_pack = {KIND_RUN, packing, stage_pack};
const Mode mode_run_pack = {KIND_RUN, gating_a_pack, .explains = true};
const Mode mode_measure_pack = {KIND_RUN, measuring_a_pack, .explains = true};
const Mode mode_calibrate = {KIND_CALIBRATE, calibrating, .explains = true};
const Mode mode_bisect = {KIND_BISECT, looking_back};
const Mode mode_backfill = {KIND_RUN, looking_back};
const Mode mode_check = {KIND_RUN, checking};
const Mode mode_compare = {KIND_COMPARE, comparing};

/* Returns the place of `stop`, which may be the NULL that ends the list. If the run ends before
 * that, it returns NULL. */
static Stage *const *run_until(Pipeline *pipeline, Stage *const *stage, Stage *stop)
{
    g_autoptr(GError) error = NULL;
    for (; !pipeline->comparison->skipped && !pipeline->confirmed; stage++) {
        if (*stage == stop)
            return stage;
        if (!(*stage)(pipeline, &error) || !cancel_check(&error)) {
            comparison_report_error(pipeline->comparison, NULL, error);
            break;
        }
    }
    return NULL;
}

static void drop_sides(Pipeline *pipeline)
{
    g_clear_pointer(&pipeline->workspace, workspace_close);
    g_clear_pointer(&pipeline->inputs, inputs_close);
    g_clear_pointer(&pipeline->authors, authors_free);
    FOR_EACH_SIDE (side) {
        Build *build = &pipeline->builds[side];
        g_clear_pointer(&build->record, record_free);
        g_free(build->setting);
        g_free(build->archive);
        *build = (Build){0};
        pipeline->dirs[side] = NULL;
    }
}

/* The stages from the lock on are repeated for as long as a failure has to be confirmed. */
static void run_mode(Pipeline *pipeline, const Mode *mode)
{
    Stage *const *locking = run_until(pipeline, mode->stages, stage_lock);
    g_autoptr(Comparison) unbuilt = record_copy(pipeline->comparison);
    while (locking) {
        bool finished = run_until(pipeline, locking, NULL);
        report_changed_inputs(pipeline);
        if (finished && mode->explains)
            explain_changes(pipeline);
        if (!confirm_begin(pipeline, unbuilt))
            break;
        drop_sides(pipeline);
    }
    g_autoptr(GError) error = NULL;
    if (mode->ending && comparison_verdict(pipeline->comparison) < RUN_INVALID &&
        !mode->ending(pipeline, &error))
        comparison_report_error(pipeline->comparison, NULL, error);
}

/* The lock goes last: removing two build trees would disturb the next gate's timing. */
static void pipeline_clear(Pipeline *pipeline)
{
    drop_sides(pipeline);
    g_clear_pointer(&pipeline->unconfirmed, record_free);
    g_clear_pointer(&pipeline->pack, record_free);
    g_clear_pointer(&pipeline->archive, archive_reader_free);
    g_strfreev(pipeline->messages);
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
                         .configs = g_ptr_array_new_with_free_func((GDestroyNotify)config_free),
                         .reuse = request->fresh ? REUSE_NONE : REUSE_ANY,
                         .from_scratch = request->fresh};
    run_mode(&pipeline, mode);
    pipeline_clear(&pipeline);

    result->seconds = g_timer_elapsed(timer, NULL);
    result_redact(result);
    result_conclude(result);
    return result;
}
