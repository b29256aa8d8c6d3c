#include "gate/verdict/acceptance.h"
#include "engine/actions.h"
#include "engine/stages.h"
#include "runner/git/repository.h"
#include "util/list.h"

static bool gather(Pipeline *pipeline, Waivers *waivers, GError **error)
{
    FOR_EACH_TEXT (text, pipeline->request->accept) {
        if (!waivers_add(waivers, text, error))
            return fail_within(error, "--accept: ");
    }
    const Revision *sides = pipeline->comparison->sides;
    g_autoptr(GError) hidden = NULL;
    g_auto(GStrv) messages = repository_messages(pipeline->repository, sides[SIDE_BASE].commit,
                                                 sides[SIDE_HEAD].commit, &hidden);
    /* Without trailers the gate is only stricter, so a shallow clone does not stop it. */
    if (hidden)
        comparison_report(pipeline->comparison, SEVERITY_WARNING, NULL,
                          "no commit's acceptance was read: %s", hidden->message);
    FOR_EACH_TEXT (message, messages) {
        if (!waivers_add_trailers(waivers, message, error))
            return fail_within(error, "the commit `%.*s`: ", (int)strcspn(message, "\n"), message);
    }
    return true;
}

bool stage_waivers(Pipeline *pipeline, GError **error)
{
    g_autoptr(Waivers) waivers = waivers_new();
    return gather(pipeline, waivers, error);
}

/* Read last, so that a label added while the benchmarks ran counts. */
static bool permitted(Pipeline *pipeline)
{
    const char *label = pipeline->config->accept_label;
    g_autoptr(GError) refusal = NULL;
    if (!label || actions_check_label(pipeline->request->actions, label, &refusal))
        return true;
    comparison_report(pipeline->comparison, SEVERITY_WARNING, NULL,
                      "accepting a change takes the label `%s`: %s", label, refusal->message);
    return false;
}

bool stage_acceptance(Pipeline *pipeline, GError **error)
{
    g_autoptr(Waivers) waivers = waivers_new();
    if (!gather(pipeline, waivers, error))
        return false;
    if (waivers_needed(waivers, pipeline->comparison) && permitted(pipeline))
        waivers_apply(waivers, pipeline->comparison);
    if (pipeline->request->shards <= 1 && strv_empty(pipeline->request->only))
        waivers_report_strays(waivers, pipeline->comparison);
    return true;
}
