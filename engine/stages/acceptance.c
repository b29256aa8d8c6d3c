/* Acceptances come from --accept and from the trailers of the commits between base and head. With
 * `accept_label`, none counts unless the pull request has that label. */
#include "engine/actions.h"
#include "engine/pack.h"
#include "engine/stages.h"
#include "util/list.h"
#include "util/text.h"

/* A commit on the default branch can no longer be amended, so a mistake in its trailer is only a
 * warning. */
static bool is_on_default_branch(Pipeline *pipeline, const char *message, bool *answer,
                                 GError **error)
{
    const char *branch = pipeline->result->origin.default_branch;
    const char *head = pipeline->comparison->sides[SIDE_HEAD].commit;
    *answer = false;
    if (!branch)
        return true;
    g_autofree char *shared = repository_merge_base(pipeline->repository, branch, head, error);
    g_auto(GStrv) newer =
        shared ? repository_messages(pipeline->repository, shared, head, error) : NULL;
    *answer = !strv_has(newer, message);
    return newer;
}

static bool gather_trailers(Pipeline *pipeline, const char *message, GError **error)
{
    g_autoptr(GError) mistake = NULL;
    if (waivers_add_trailers(pipeline->waivers, message, &mistake))
        return true;
    g_prefix_error(&mistake, "the commit `%.*s`: ", (int)strcspn(message, "\n"), message);
    bool published;
    if (!is_on_default_branch(pipeline, message, &published, error))
        return fail_within(error, "%s\n", mistake->message);
    if (published)
        comparison_report(pipeline->comparison, SEVERITY_WARNING, NULL, "%s", mistake->message);
    return published || fail(error, "%s", mistake->message);
}

static bool gather_given(Pipeline *pipeline, char *const *options, GError **error)
{
    FOR_EACH_TEXT (text, options) {
        if (!waivers_add(pipeline->waivers, text, error))
            return fail_within(error, "--accept: ");
    }
    return true;
}

static bool read_messages(Pipeline *pipeline, GError **error)
{
    const Revision *sides = pipeline->comparison->sides;
    g_autoptr(GError) hidden = NULL;
    pipeline->messages = repository_messages(pipeline->repository, sides[SIDE_BASE].commit,
                                             sides[SIDE_HEAD].commit, &hidden);
    /* Without trailers the gate is only stricter, so a shallow clone does not stop it. */
    if (hidden)
        comparison_report(pipeline->comparison, SEVERITY_WARNING, NULL,
                          "no commit's acceptance was read: %s", hidden->message);
    FOR_EACH_TEXT (message, pipeline->messages) {
        if (!gather_trailers(pipeline, message, error))
            return false;
    }
    return true;
}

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

/* Takes out of `harness:` each pattern that covers a changed file which the waiver names. */
static void release_harness(Pipeline *pipeline, const Waiver *waiver)
{
    g_auto(GStrv) patterns = g_steal_pointer(&pipeline->config->harness);
    FOR_EACH_TEXT (pattern, patterns) {
        bool released = false;
        FOR_EACH_TEXT (path, pipeline->changed)
            released = released ||
                       (path_matches_one(pattern, path) && path_matches_one(waiver->glob, path));
        if (released)
            comparison_report(pipeline->comparison, SEVERITY_WARNING, NULL,
                              "each side ran its own copy of %s (accepted: %s)", pattern,
                              waiver->reason);
        else
            strv_add(&pipeline->config->harness, pattern);
    }
}

bool stage_read_acceptances(Pipeline *pipeline, GError **error)
{
    if (!gather_given(pipeline, pipeline->request->accept, error) ||
        !read_messages(pipeline, error))
        return false;
    FOR_EACH (const Waiver, waiver, pipeline->waivers) {
        if (waiver->kind == WAIVE_HARNESS && permitted(pipeline))
            release_harness(pipeline, waiver);
    }
    return true;
}

/* Those of the `build` command count too. It has reported any mistake in a trailer. */
bool stage_unpack_acceptances(Pipeline *pipeline, GError **error)
{
    if (!gather_given(pipeline, pipeline->request->accept, error) ||
        !gather_given(pipeline, pipeline->pack->accepted, error))
        return false;
    FOR_EACH_TEXT (message, pipeline->pack->messages)
        waivers_add_trailers(pipeline->waivers, message, NULL);
    return true;
}

/* The label is read last, so that one that was added while the benchmarks ran counts. */
bool stage_acceptance(Pipeline *pipeline, GError **error G_GNUC_UNUSED)
{
    const Waivers *waivers = pipeline->waivers;
    if (waivers_needed(waivers, pipeline->comparison) && permitted(pipeline))
        waivers_apply(waivers, pipeline->comparison);
    if (request_is_whole(pipeline->request))
        waivers_report_strays(waivers, pipeline->comparison);
    return true;
}

bool stage_mark_unjudged(Pipeline *pipeline, GError **error G_GNUC_UNUSED)
{
    pipeline->comparison->measure_only = true;
    return true;
}

/* With --measure-only, metrics are gated only so that each row runs until its changes are clear. */
bool stage_ungate(Pipeline *pipeline, GError **error G_GNUC_UNUSED)
{
    FOR_EACH (Metric, metric, pipeline->comparison->metrics)
        metric->gated = false;
    return true;
}
