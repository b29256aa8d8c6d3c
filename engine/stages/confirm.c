#include "engine/stages/confirm.h"

#include "engine/stages/prepare_again.h"
#include "engine/stages/side_copy.h"
#include "runner/process/cancel.h"
#include "runner/workspace/authors.h"
#include "runner/workspace/keeper.h"
#include "util/log.h"

/* Rules out the builds that may have caused the verdict, and tells whether there were any. An
 * incremental build is doubted only for an error or an invalid run: the user chose to trust it. */
static bool trust_less(Pipeline *pipeline, RunVerdict verdict)
{
    bool earlier = false, incremental = false;
    FOR_EACH_SIDE (side) {
        const Build *build = &pipeline->builds[side];
        earlier |= build->earlier && (verdict >= RUN_REGRESSION || build->doubted);
        incremental |= build_is_incremental(build) && verdict > RUN_REGRESSION;
    }
    bool suspected =
        verdict > RUN_REGRESSION && pipeline->authors && authors_suspected(pipeline->authors);
    if (earlier || suspected)
        pipeline->reuse = earlier ? REUSE_OWN : REUSE_NONE;
    pipeline->from_scratch |= incremental;
    return earlier || suspected || incremental;
}

/* As trust_less, for what base had prepared and compiled in an earlier command. */
static bool distrust_keeper(Pipeline *pipeline, RunVerdict verdict)
{
    const Keeper *keeper = pipeline->keeper;
    const char *tool = keeper ? keeper_doubt(keeper) : NULL;
    if (!keeper || !keeper->earlier || (!tool && verdict < RUN_REGRESSION))
        return false;
    if (tool)
        log_line("%s is newer than what was kept of base", tool);
    else if (verdict == RUN_REGRESSION && prepare_again(pipeline))
        return false;
    pipeline->reuse = MAX(pipeline->reuse, REUSE_OWN);
    return true;
}

/* A digest of all that the builds left in both side dirs; NULL if one of them has no archive. */
static char *digest_builds(const Pipeline *pipeline)
{
    Digest sum = {0};
    FOR_EACH_SIDE (side) {
        const Build *build = &pipeline->builds[side];
        if (build->record && !(build->archive && side_copy_digest(build->archive, &sum, NULL)))
            return NULL;
    }
    return digest_hex(sum);
}

bool confirm_begin(Pipeline *pipeline, const Comparison *unbuilt)
{
    RunVerdict verdict = comparison_verdict(pipeline->comparison);
    if (pipeline->confirmed)
        return false;
    bool repeat = distrust_keeper(pipeline, verdict);
    if (!trust_less(pipeline, verdict) && !repeat)
        return false;
    g_clear_pointer(&pipeline->unconfirmed, record_free);
    pipeline->unconfirmed = record_copy(pipeline->comparison);
    g_free(pipeline->unconfirmed_builds);
    pipeline->unconfirmed_builds =
        verdict < RUN_INVALID && !repeat ? digest_builds(pipeline) : NULL;
    if (!cancel_check(NULL)) {
        confirm_abandon(pipeline);
        return false;
    }
    record_assign(&comparison_type, pipeline->comparison, unbuilt);
    log_line("the verdict would be %s; building afresh to confirm it", run_verdict_names[verdict]);
    comparison_report(pipeline->comparison, SEVERITY_NOTE, NULL,
                      "the verdict was %s with %s afresh and the run repeated",
                      run_verdict_names[verdict],
                      repeat ? "what base had prepared or compiled earlier, so that was made"
                             : "a kept or incremental build, so that was built");
    return true;
}

void confirm_abandon(Pipeline *pipeline)
{
    g_autoptr(GError) cancelled = NULL;
    if (!pipeline->unconfirmed || pipeline->confirmed || cancel_check(&cancelled))
        return;
    record_assign(&comparison_type, pipeline->comparison, pipeline->unconfirmed);
    if (comparison_verdict(pipeline->comparison) == RUN_ERROR)
        return;
    comparison_report(pipeline->comparison, SEVERITY_WARNING, NULL,
                      "the run was ended before a fresh build could confirm the kept one");
    comparison_report_error(pipeline->comparison, NULL, cancelled);
}

/* Measuring the same files twice would only give a real regression a second chance to pass. */
bool stage_confirm(Pipeline *pipeline, GError **error G_GNUC_UNUSED)
{
    g_autofree char *now = pipeline->unconfirmed_builds ? digest_builds(pipeline) : NULL;
    pipeline->confirmed = now && g_str_equal(now, pipeline->unconfirmed_builds);
    if (!pipeline->confirmed)
        return true;
    record_assign(&comparison_type, pipeline->comparison, pipeline->unconfirmed);
    comparison_report(pipeline->comparison, SEVERITY_NOTE, NULL,
                      "a fresh build confirmed the kept one: every file came out the same");
    return true;
}
