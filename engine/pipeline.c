#include "engine/pipeline.h"

#include "engine/explain.h"
#include "engine/stages/checkout.h"
#include "engine/stages/confirm.h"
#include "engine/stages/room.h"
#include "gate/model/redact.h"
#include "runner/process/cancel.h"
#include "runner/workspace/authors.h"
#include "runner/workspace/inputs.h"
#include "runner/workspace/keeper.h"
#include "runner/workspace/side_archive.h"
#include "util/list.h"

/* A mode is three lists of stages, each ending at NULL. */
struct Mode {
    RunKind kind;
    Stage *const *plan;    /* chooses the commits, the config and the rows */
    Stage *const *build;   /* takes the lock, and makes and checks the sides */
    Stage *const *measure; /* may be NULL */
    bool explains;         /* once they have all succeeded */
    Stage *ending;         /* follows even a skipped run, but not an invalid or failed one */
};

// clang-format off
static Stage *const plan_gate[] = {
    stage_head, stage_base, stage_set_sides, stage_configure, stage_tighten, stage_select,
    stage_skip_ignored, stage_list_files, stage_find_edits, stage_read_acceptances,
    stage_check_harness, NULL};
static Stage *const plan_unjudged[] = {
    stage_head, stage_base, stage_set_sides, stage_mark_unjudged, stage_configure,
    stage_try_all_on_base, stage_drop_limits, stage_drop_output, stage_select, stage_skip_ignored,
    stage_list_files, stage_find_edits, NULL};
static Stage *const plan_packed[] = {
    stage_open_pack, stage_configure_packed, stage_tighten, stage_select, stage_skip_ignored,
    stage_unpack_acceptances, NULL};
static Stage *const plan_packed_unjudged[] = {
    stage_open_pack, stage_mark_unjudged, stage_configure_packed, stage_try_all_on_base,
    stage_drop_limits, stage_drop_output, stage_select, stage_skip_ignored, NULL};
static Stage *const plan_old[] = {
    stage_head, stage_base, stage_set_sides, stage_configure_yardstick, stage_drop_limits,
    stage_drop_output, stage_select, stage_skip_ignored, stage_list_files, NULL};
static Stage *const plan_calibrate[] = {
    stage_head, stage_base_is_head, stage_set_sides, stage_configure_head, stage_drop_limits,
    stage_select, stage_list_files, stage_check_harness, NULL};
static Stage *const plan_check[] = {
    stage_work_tree, stage_configure_head, stage_select, stage_list_files, NULL};
static Stage *const plan_compare[] = {stage_select_variants, NULL};

static Stage *const build_gate[] = {
    stage_lock, stage_build, stage_confirm, stage_artifacts, stage_prove_fresh, stage_expect, NULL};
static Stage *const build_unjudged[] = {
    stage_lock, stage_build, stage_confirm, stage_artifacts, stage_prove_fresh, NULL};
static Stage *const build_packed[] = {stage_lock, stage_unpack, NULL};
static Stage *const build_old[] = {stage_lock, stage_build, stage_confirm, stage_artifacts, NULL};
static Stage *const build_calibrate[] = {
    stage_lock, stage_build, stage_artifacts, stage_check_reproducible, stage_test, NULL};
static Stage *const build_check[] = {stage_lock, stage_build_head, stage_find_artifacts, NULL};
static Stage *const build_nothing[] = {stage_lock, NULL};

static Stage *const measure_gate[] = {
    stage_test, stage_share_env, stage_watch_changes, stage_prepare, stage_measure, stage_jit,
    stage_name_unread, stage_acceptance, NULL};
static Stage *const measure_unjudged[] = {
    stage_share_env, stage_watch_changes, stage_prepare, stage_measure, stage_jit,
    stage_name_unread, stage_ungate, NULL};
static Stage *const measure_plain[] = {
    stage_share_env, stage_prepare, stage_measure, stage_jit, NULL};
static Stage *const measure_check[] = {stage_test, stage_try_rows, NULL};
static Stage *const measure_compare[] = {stage_measure_variants, NULL};

const Mode
    mode_run          = {KIND_RUN,       plan_gate,            build_gate,      measure_gate,     true},
    mode_measure      = {KIND_RUN,       plan_unjudged,        build_unjudged,  measure_unjudged, true},
    mode_pack         = {KIND_RUN,       plan_gate,            build_gate,      .ending = stage_pack},
    mode_run_pack     = {KIND_RUN,       plan_packed,          build_packed,    measure_gate,     true},
    mode_measure_pack = {KIND_RUN,       plan_packed_unjudged, build_packed,    measure_unjudged, true},
    mode_calibrate    = {KIND_CALIBRATE, plan_calibrate,       build_calibrate, measure_plain,    true},
    mode_bisect       = {KIND_BISECT,    plan_old,             build_old,       measure_plain},
    mode_backfill     = {KIND_RUN,       plan_old,             build_old,       measure_plain},
    mode_check        = {KIND_RUN,       plan_check,           build_check,     measure_check},
    mode_compare      = {KIND_COMPARE,   plan_compare,         build_nothing,   measure_compare};
// clang-format on

/* Whether the run goes on after them. */
static bool run_stages(Pipeline *pipeline, Stage *const *stages)
{
    g_autoptr(GError) error = NULL;
    for (; stages && *stages; stages++) {
        if (!(*stages)(pipeline, &error) || !cancel_check(&error))
            comparison_report_error(pipeline->comparison, NULL, error);
        if (error || pipeline->comparison->skipped || pipeline->confirmed)
            return false;
    }
    return true;
}

static void drop_sides(Pipeline *pipeline)
{
    g_clear_pointer(&pipeline->keeper, keeper_free);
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

/* Building and measuring are repeated for lack of room, and while a verdict has to be confirmed. */
static void run_mode(Pipeline *pipeline, const Mode *mode)
{
    bool planned = run_stages(pipeline, mode->plan);
    g_autoptr(Comparison) unbuilt = record_copy(pipeline->comparison);
    while (planned) {
        bool finished = run_stages(pipeline, mode->build) && run_stages(pipeline, mode->measure);
        report_changed_inputs(pipeline);
        if (finished && mode->explains)
            explain_changes(pipeline);
        if (!finished)
            confirm_abandon(pipeline);
        if (!room_reclaim(pipeline, unbuilt) && !confirm_begin(pipeline, unbuilt))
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
    g_free(pipeline->unconfirmed_builds);
    g_clear_pointer(&pipeline->pack, record_free);
    g_clear_pointer(&pipeline->archive, side_archive_reader_free);
    g_strfreev(pipeline->messages);
    g_clear_pointer(&pipeline->repository, repository_close);
    g_clear_pointer(&pipeline->lock, lock_release);
    g_clear_pointer(&pipeline->rows, g_ptr_array_unref);
    g_ptr_array_unref(pipeline->configs);
    g_strfreev(pipeline->changed);
    g_ptr_array_unref(pipeline->waivers);
    FOR_EACH_SIDE (side)
        g_strfreev(pipeline->paths[side]);
    python_layout_clear(&pipeline->python);
}

Result *pipeline_run(const Mode *mode, const Request *request)
{
    g_autoptr(GTimer) timer = g_timer_new();
    Result *result = request_result(request, mode->kind);
    Pipeline pipeline = {.request = request,
                         .result = result,
                         .comparison = result->comparisons->pdata[0],
                         .waivers = waivers_new(),
                         .configs = g_ptr_array_new_with_free_func((GDestroyNotify)config_free),
                         .reuse = request->fresh ? REUSE_NONE : REUSE_ANY,
                         .from_scratch = request->fresh};
    run_mode(&pipeline, mode);
    pipeline_clear(&pipeline);

    result->seconds = g_timer_elapsed(timer, NULL);
    result->repeat = request_repeat(request, result);
    result_redact(result);
    result_conclude(result);
    return result;
}

const Finding *first_fault(const Result *result)
{
    const Comparison *comparison = result->comparisons->pdata[0];
    FOR_EACH (const Finding, finding, comparison->findings) {
        if (finding->severity >= SEVERITY_INVALID)
            return finding;
    }
    return NULL;
}
