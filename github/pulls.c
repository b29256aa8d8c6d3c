#include "github/pulls.h"

typedef struct {
    const char *commit;
    const char *repository; /* anyone can push another's commit to a fork of their own */
    gint64 number;
    guint matches;
} Search;

static void consider(const cJSON *pull, void *data)
{
    Search *search = data;
    const cJSON *head = json_get(pull, "head");
    const char *repository = json_get_text(json_get(head, "repo"), "full_name");
    if (g_strcmp0(json_get_text(head, "sha"), search->commit) != 0 ||
        (repository && search->repository && !g_str_equal(repository, search->repository)))
        return;
    search->number = json_get_id(pull, "number");
    search->matches++;
}

/* For a fork's run the list is empty, or holds pull requests into the fork. */
static void search_payload(const Event *event, const cJSON *run, Search *search)
{
    gint64 here = json_get_id(json_get(event->payload, "repository"), "id");
    FOR_EACH_JSON (pull, json_get(run, "pull_requests")) {
        gint64 target = json_get_id(json_get(json_get(pull, "base"), "repo"), "id");
        if (!target || target == here)
            consider(pull, search);
    }
}

static bool search_api(Api *api, const char *branch, Search *search, GError **error)
{
    g_autoptr(GString) path = g_string_new("pulls?state=open");
    if (branch && search->repository) {
        g_autofree char *owner = g_strndup(search->repository, strcspn(search->repository, "/"));
        g_autofree char *head = g_strconcat(owner, ":", branch, NULL);
        g_string_append_uri_escaped(g_string_append(path, "&head="), head, NULL, FALSE);
    }
    return api_each(api, path->str, consider, search, error);
}

bool pull_find(Api *api, const Event *event, gint64 *number, GError **error)
{
    *number = event->origin->pull_request;
    if (*number)
        return true;

    const cJSON *run = json_get(event->payload, "workflow_run");
    const char *branch = run ? json_get_text(run, "head_branch") : event->origin->branch;
    Search search = {
        .commit = run ? json_get_text(run, "head_sha") : event_head(),
        .repository = run ? json_get_text(json_get(run, "head_repository"), "full_name")
                          : event->origin->project,
    };
    if (!search.commit)
        return fail(error, "the event names neither a pull request nor a commit");
    search_payload(event, run, &search);
    if (!search.matches && !search_api(api, branch, &search, error))
        return false;
    *number = search.number;
    return search.matches == 1 || fail(error, "%s open pull request has %.12s as its head",
                                       search.matches ? "more than one" : "no", search.commit);
}

typedef struct {
    char *wanted; /* case-folded, as GitHub compares them */
    bool found;
} LabelSearch;

static void consider_label(const cJSON *label, void *data)
{
    LabelSearch *search = data;
    const char *name = json_get_text(label, "name");
    g_autofree char *valid = g_utf8_make_valid(name ? name : "", -1);
    g_autofree char *folded = g_utf8_casefold(valid, -1);
    search->found |= g_str_equal(folded, search->wanted);
}

bool pull_has_label(Api *api, gint64 number, const char *label, GError **error)
{
    g_autofree char *path = g_strdup_printf("issues/%" G_GINT64_FORMAT "/labels", number);
    g_autofree char *wanted = g_utf8_casefold(label, -1);
    LabelSearch search = {wanted};
    return api_each(api, path, consider_label, &search, error) &&
           (search.found || fail(error, "the pull request does not have it"));
}
