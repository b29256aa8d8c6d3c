/* Acceptances come from --accept and from the trailers of the commits between base and head. With
 * `accept_label`, none counts unless the pull request has that label. */
#include "gate/verdict/acceptance.h"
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

static bool gather_trailers(Pipeline *pipeline, Waivers *waivers, const char *message,
                            GError **error)
{
    g_autoptr(GError) mistake = NULL;
    if (waivers_add_trailers(waivers, message, &mistake))
        return true;
    g_prefix_error(&mistake, "the commit `%.*s`: ", (int)strcspn(message, "\n"), message);
    bool published;
    if (!is_on_default_branch(pipeline, message, &published, error))
        return fail_within(error, "%s\n", mistake->message);
    if (published)
        comparison_report(pipeline->comparison, SEVERITY_WARNING, NULL, "%s", mistake->message);
    return published || fail(error, "%s", mistake->message);
}

/* The --accept options of this command, and of the `build` command that made the pack. */
static bool gather_given(const Pipeline *pipeline, Waivers *waivers, GError **error)
{
    GStrv given[] = {pipeline->request->accept, pipeline->pack ? pipeline->pack->accepted : NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(given); i++) {
        FOR_EACH_TEXT (text, given[i]) {
            if (!waivers_add(waivers, text, error))
                return fail_within(error, "--accept: ");
        }
    }
    return true;
}

static bool read_messages(Pipeline *pipeline, Waivers *waivers, GError **error)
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
        if (!gather_trailers(pipeline, waivers, message, error))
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

bool stage_check_accept(Pipeline *pipeline, GError **error)
{
    g_autoptr(Waivers) waivers = waivers_new();
    return gather_given(pipeline, waivers, error);
}

bool stage_read_acceptances(Pipeline *pipeline, GError **error)
{
    g_autoptr(Waivers) waivers = waivers_new();
    if (!gather_given(pipeline, waivers, error) || !read_messages(pipeline, waivers, error))
        return false;
    FOR_EACH (const Waiver, waiver, waivers) {
        if (waiver->kind == WAIVE_HARNESS && permitted(pipeline))
            release_harness(pipeline, waiver);
    }
    return true;
}

/* The label is read last, so that one that was added while the benchmarks ran counts. */
bool stage_acceptance(Pipeline *pipeline, GError **error)
{
    g_autoptr(Waivers) waivers = waivers_new();
    if (!gather_given(pipeline, waivers, error))
        return false;
    FOR_EACH_TEXT (message, pipeline->messages)
        waivers_add_trailers(waivers, message, NULL); /* any mistake is reported already */
    if (waivers_needed(waivers, pipeline->comparison) && permitted(pipeline))
        waivers_apply(waivers, pipeline->comparison);
    if (pipeline->request->shards <= 1 && strv_empty(pipeline->request->only))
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
