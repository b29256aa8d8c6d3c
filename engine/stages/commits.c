/* Chooses the two commits, and says why. */
#include "engine/stages.h"

#include "engine/actions.h"
#include "util/list.h"
#include "util/log.h"
#include "util/text.h"

static void set_once(char **field, const char *value)
{
    if (!*field)
        *field = g_strdup(value);
}

/* For an answer that the run can do without: NULL, with a note that says why. */
static char *merge_base_if_known(Pipeline *pipeline, const char *branch)
{
    const char *head = pipeline->comparison->sides[SIDE_HEAD].commit;
    g_autoptr(GError) unknown = NULL;
    char *shared = repository_merge_base(pipeline->repository, branch, head, &unknown);
    if (unknown)
        comparison_report(pipeline->comparison, SEVERITY_NOTE, NULL,
                          "how head stands to %s is not known: %s", branch, unknown->message);
    return shared;
}

static bool head_is_on(Pipeline *pipeline, const char *branch)
{
    const char *head = pipeline->comparison->sides[SIDE_HEAD].commit;
    g_autofree char *shared = head && branch ? merge_base_if_known(pipeline, branch) : NULL;
    return shared && g_str_equal(shared, head);
}

/* GITHUB_SHA is usually a test merge, whose second parent is what the author pushed. */
static bool head_is_test_merge(const Pipeline *pipeline)
{
    GStrv parents = pipeline->comparison->sides[SIDE_HEAD].parents;
    const char *pushed = pipeline->result->origin.pull_request_head;
    return pushed && !strv_empty(parents) && strv_has(parents + 1, pushed);
}

/* A test merge's own subject is only two ids. */
static void name_test_merge(Pipeline *pipeline)
{
    Revision *head = &pipeline->comparison->sides[SIDE_HEAD];
    const char *title = actions_title(pipeline->request->actions);
    if (title && head_is_test_merge(pipeline)) {
        g_free(head->subject);
        head->subject = text_decode(title, strlen(title));
    }
}

static void describe_origin(Pipeline *pipeline)
{
    Origin *origin = &pipeline->result->origin;
    Revision *head = &pipeline->comparison->sides[SIDE_HEAD];
    g_autofree char *identity = repository_identity(".");
    g_autofree char *web_url = identity ? repository_web_url(identity) : NULL;
    g_autofree char *default_branch = repository_default_branch(pipeline->repository);
    set_once(&origin->project, identity);
    set_once(&origin->project_url, web_url);
    set_once(&origin->default_branch, default_branch);
    set_once(&head->branch, origin->branch);
    if (!head->branch && head_is_on(pipeline, origin->default_branch))
        head->branch = g_strdup(origin->default_branch);
    set_once(&origin->branch, head->branch);
}

static bool set_base(Pipeline *pipeline, const char *name, const char *rule, GError **error)
{
    Comparison *comparison = pipeline->comparison;
    g_free(comparison->rule);
    comparison->rule = g_strdup(rule);
    return repository_resolve(pipeline->repository, name, &comparison->sides[SIDE_BASE], error);
}

static bool base_on_default_branch(Pipeline *pipeline, GError **error)
{
    const Origin *origin = &pipeline->result->origin;
    const Revision *head = &pipeline->comparison->sides[SIDE_HEAD];
    if (head->dirty)
        return set_base(pipeline, head->commit, "the last commit", error);
    if (!head->parents[0])
        return fail(error, "%.12s is the first commit, so there is nothing to compare it with",
                    head->commit);
    g_autofree char *rule = g_strdup_printf("the first parent, on %s", origin->default_branch);
    return set_base(pipeline, head->parents[0], rule, error);
}

static bool base_by_default(Pipeline *pipeline, GError **error)
{
    const char *branch = pipeline->result->origin.default_branch;
    const Revision *head = &pipeline->comparison->sides[SIDE_HEAD];
    if (!branch)
        return fail(error, "this clone does not tell which branch is the default; give --base, or "
                           "fetch it and run `git remote set-head origin --auto`");
    if (g_strcmp0(head->branch, branch) == 0)
        return base_on_default_branch(pipeline, error);

    g_autofree char *shared =
        repository_merge_base(pipeline->repository, branch, head->commit, error);
    if (!shared)
        return fail_within(error, "cannot find the merge base with %s: ", branch);
    g_autofree char *rule = g_strdup_printf("the merge base with %s", branch);
    return set_base(pipeline, shared, rule, error);
}

/* After a force push to the default branch, the change is everything that the push rewrote. */
static bool base_before_rewrite(Pipeline *pipeline, GError **error)
{
    const Revision *sides = pipeline->comparison->sides, *head = &sides[SIDE_HEAD];
    g_autofree char *shared = NULL;
    if (g_strcmp0(head->branch, pipeline->result->origin.default_branch) == 0 &&
        !repository_shared_commit(pipeline->repository, (char *[]){sides[SIDE_BASE].commit, NULL},
                                  head->commit, &shared, error))
        return false;
    return shared && !g_str_equal(shared, head->commit)
               ? set_base(pipeline, shared, "the last commit that the push kept", error)
               : base_by_default(pipeline, error);
}

/* A force push leaves the commit before it out of head's history, and often out of reach. */
static bool base_if_ancestor(Pipeline *pipeline, const char *rule, GError **error)
{
    Comparison *comparison = pipeline->comparison;
    const char *wanted = pipeline->request->base;
    bool ancestor = false;
    g_autoptr(GError) lost = NULL;
    bool found = set_base(pipeline, wanted, rule, &lost);
    if (lost)
        comparison_report(comparison, SEVERITY_WARNING, NULL, "%s", lost->message);
    if (found && !repository_is_ancestor(pipeline->repository, comparison->sides[SIDE_BASE].commit,
                                         comparison->sides[SIDE_HEAD].commit, &ancestor, error))
        return false;
    if (ancestor)
        return true;
    if (!(found ? base_before_rewrite(pipeline, error) : base_by_default(pipeline, error)))
        return false;
    g_autofree char *fallback = comparison->rule;
    comparison->rule = g_strdup_printf("%s, since %.12s %s", fallback, wanted,
                                       found ? "is not an ancestor" : "cannot be fetched");
    return true;
}

/* Takes the newer of two merge bases. The payload's base commit may lag behind the target branch,
 * which would blame the pull request for what its author has merged from there since. The branch
 * itself is of no use once head has been merged into it. */
static bool base_where_forked(Pipeline *pipeline, const EventBase *pull, GError **error)
{
    Repository *repository = pipeline->repository;
    const char *head = pipeline->comparison->sides[SIDE_HEAD].commit;
    g_autofree char *shared = NULL;
    if (pull->revision && !repository_shared_commit(repository, (char *[]){pull->revision, NULL},
                                                    head, &shared, error))
        return false;
    g_autofree char *current = pull->target ? merge_base_if_known(pipeline, pull->target) : NULL;
    bool newer = current && !g_str_equal(current, head);
    if (newer && shared && !repository_is_ancestor(repository, shared, current, &newer, error))
        return false;
    if (!newer && !shared)
        return fail(error, "cannot find where the pull request left its base branch; give --base");
    return set_base(pipeline, newer ? current : shared, "the pull request's merge base", error);
}

bool stage_base(Pipeline *pipeline, GError **error)
{
    const Request *request = pipeline->request;
    const char *rule = request->rule ? request->rule : "given by --base";
    if (request->pull && head_is_test_merge(pipeline))
        return set_base(pipeline, pipeline->comparison->sides[SIDE_HEAD].parents[0],
                        "the test merge's first parent", error);
    if (request->pull)
        return base_where_forked(pipeline, request->pull, error);
    if (!request->base)
        return base_by_default(pipeline, error);
    return request->tentative ? base_if_ancestor(pipeline, rule, error)
                              : set_base(pipeline, request->base, rule, error);
}

bool stage_base_is_head(Pipeline *pipeline, GError **error G_GNUC_UNUSED)
{
    Comparison *comparison = pipeline->comparison;
    record_assign(&revision_type, &comparison->sides[SIDE_BASE], &comparison->sides[SIDE_HEAD]);
    comparison->rule = g_strdup("head itself, built again");
    return true;
}

static bool choose_head(Pipeline *pipeline, GError **error)
{
    const Request *request = pipeline->request;
    Revision *head = &pipeline->comparison->sides[SIDE_HEAD];
    if (request->dirty && request->head && !g_str_equal(request->head, "HEAD"))
        return fail(error, "--dirty makes the work tree head, so it cannot go with --head");
    if (!repository_resolve(pipeline->repository, request->head ? request->head : "HEAD", head,
                            error))
        return false;
    head->dirty = request->dirty;
    return true;
}

bool stage_head(Pipeline *pipeline, GError **error)
{
    if (!(pipeline->repository = repository_open(".", error)))
        return false;
    actions_allow_fetch(pipeline->request->actions, pipeline->repository);
    bool found = choose_head(pipeline, error);
    describe_origin(pipeline);
    name_test_merge(pipeline);
    return found;
}

static void announce(Side side, const Revision *revision, const char *remark)
{
    g_autofree char *subject = text_shorten(revision->subject, 60);
    log_line("%s %.12s  %s  (%s)", side_names[side], revision->commit, subject, remark);
}

static bool set_sides(Pipeline *pipeline, GError **error)
{
    const Revision *sides = pipeline->comparison->sides;
    return repository_set_side(pipeline->repository, SIDE_BASE, &sides[SIDE_BASE], error) &&
           repository_set_side(pipeline->repository, SIDE_HEAD, &sides[SIDE_HEAD], error);
}

bool stage_set_sides(Pipeline *pipeline, GError **error)
{
    const Revision *sides = pipeline->comparison->sides, *head = &sides[SIDE_HEAD];
    const char *place = head->branch ? head->branch : "on no branch";
    announce(SIDE_BASE, &sides[SIDE_BASE], pipeline->comparison->rule);
    announce(SIDE_HEAD, head, head->dirty ? "with uncommitted work" : place);
    return set_sides(pipeline, error);
}

bool stage_work_tree(Pipeline *pipeline, GError **error)
{
    return stage_head(pipeline, error) && set_base(pipeline, "HEAD", "the last commit", error) &&
           set_sides(pipeline, error);
}
