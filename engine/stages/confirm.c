#include "engine/stages/confirm.h"

#include "runner/process/cancel.h"
#include "runner/workspace/authors.h"
#include "util/list.h"
#include "util/log.h"

/* Rules out the builds that may have caused the verdict, and tells whether there were any. An
 * incremental build is doubted only for an error or an invalid run: the user chose to trust it. */
static bool trust_less(Pipeline *pipeline, RunVerdict verdict)
{
    bool reused = false, earlier = false, incremental = false;
    FOR_EACH_SIDE (side) {
        const Build *build = &pipeline->builds[side];
        reused |= build->reused;
        earlier |= build->earlier;
        incremental |= build_is_incremental(build) && verdict > RUN_REGRESSION;
    }
    bool suspected = reused && pipeline->authors && authors_suspected(pipeline->authors);
    if (earlier || suspected)
        pipeline->reuse = earlier ? REUSE_OWN : REUSE_NONE;
    pipeline->from_scratch |= incremental;
    return earlier || suspected || incremental;
}

bool confirm_begin(Pipeline *pipeline, const Comparison *unbuilt)
{
    RunVerdict verdict = comparison_verdict(pipeline->comparison);
    if (verdict < RUN_REGRESSION || pipeline->confirmed || !trust_less(pipeline, verdict))
        return false;
    if (!cancel_check(NULL)) {
        if (verdict == RUN_REGRESSION)
            comparison_report(pipeline->comparison, SEVERITY_WARNING, NULL,
                              "the run was ended before a fresh build could confirm the kept one");
        return false;
    }
    g_clear_pointer(&pipeline->unconfirmed, record_free);
    pipeline->unconfirmed = record_copy(pipeline->comparison);
    record_assign(&comparison_type, pipeline->comparison, unbuilt);
    log_line("the verdict would be %s; building afresh to confirm it", run_verdict_names[verdict]);
    comparison_report(pipeline->comparison, SEVERITY_NOTE, NULL,
                      "the verdict was %s with a kept or incremental build, so that was built "
                      "afresh and the run repeated",
                      run_verdict_names[verdict]);
    return true;
}

/* `first` was measured, so its list also ends in what was compiled at run time. `again` was not. */
static bool same_artifacts(const Artifacts *first, const Artifacts *again)
{
    for (guint i = 0; i < MAX(first->files->len, again->files->len); i++) {
        const Artifact *old = list_at(first->files, i), *new = list_at(again->files, i);
        if (!new)
            return old->jit;
        FOR_EACH_SIDE (side) {
            if (!old || !g_str_equal(old->path, new->path) ||
                g_strcmp0(old->hash[side], new->hash[side]) != 0)
                return false;
        }
    }
    return true;
}

/* Measuring the same programs twice would only give a real regression a second chance to pass. */
bool stage_confirm(Pipeline *pipeline, GError **error G_GNUC_UNUSED)
{
    const Comparison *first = pipeline->unconfirmed;
    const Artifacts *artifacts = &pipeline->comparison->artifacts;
    pipeline->confirmed = first && comparison_verdict(first) == RUN_REGRESSION &&
                          artifacts->status == ARTIFACTS_DIFFER &&
                          same_artifacts(&first->artifacts, artifacts);
    if (!pipeline->confirmed)
        return true;
    record_assign(&comparison_type, pipeline->comparison, first);
    comparison_report(pipeline->comparison, SEVERITY_NOTE, NULL,
                      "a fresh build confirmed the kept one: it made the same artifacts");
    return true;
}
