#include "github/event.h"

#include "util/file.h"
#include "util/variable.h"

#define PUBLIC_SERVER "https://github.com"
#define PUBLIC_API "https://api.github.com"

/* GitHub sends no payload over 25 MB. */
#define PAYLOAD_LIMIT (32 * MEBIBYTE)

static gint64 variable_count(const char *name)
{
    return variable_get(name) ? g_ascii_strtoll(variable_get(name), NULL, 10) : 0;
}

static char *variable_url(const char *name, const char *otherwise)
{
    char *url = g_strdup(variable_get(name) ? variable_get(name) : otherwise);
    if (g_str_has_suffix(url, "/"))
        url[strlen(url) - 1] = '\0';
    return url;
}

/* NULL for anything else, such as the zeros that stand for a branch's absence. */
static const char *commit_id(const char *text)
{
    bool valid = text && g_regex_match_simple("^(?!0+$)[0-9a-f]{40,64}$", text, 0, 0);
    return valid ? text : NULL;
}

gint64 json_get_id(const cJSON *object, const char *name)
{
    double number = json_get_number(object, name);
    return number >= 1 && number <= 0x1p53 ? (gint64)number : 0;
}

bool event_is(const Event *event, const char *name)
{
    return g_strcmp0(event->origin->event, name) == 0;
}

const char *event_head(void)
{
    return commit_id(variable_get("GITHUB_SHA"));
}

static const char *pushed_branch(void)
{
    const char *ref = variable_get("GITHUB_REF"), *prefix = "refs/heads/";
    return ref && g_str_has_prefix(ref, prefix) ? ref + strlen(prefix) : NULL;
}

static void read_addresses(Event *event)
{
    g_autofree char *server = variable_url("GITHUB_SERVER_URL", PUBLIC_SERVER);
    g_autofree char *enterprise = g_strconcat(server, "/api/v3", NULL);
    event->server_url = g_strconcat(server, "/", NULL);
    event->api_url = variable_url("GITHUB_API_URL",
                                  g_str_equal(server, PUBLIC_SERVER) ? PUBLIC_API : enterprise);
}

static bool read_payload(Event *event, GError **error)
{
    const char *path = variable_get("GITHUB_EVENT_PATH");
    if (!path)
        return true;
    g_autoptr(GString) text = file_read(path, PAYLOAD_LIMIT, error);
    event->payload = text ? json_parse(text->str, error) : NULL;
    return event->payload || fail_within(error, "the event in GITHUB_EVENT_PATH: ");
}

static void describe_change(const Event *event, Origin *origin)
{
    const cJSON *pull = json_get(event->payload, "pull_request"), *head = json_get(pull, "head");
    origin->pull_request = json_get_id(pull, "number");
    origin->pull_request_head = g_strdup(commit_id(json_get_text(head, "sha")));
    origin->branch = g_strdup(pull ? json_get_text(head, "ref") : pushed_branch());

    const char *named = json_get_text(json_get(event->payload, "repository"), "default_branch");
    origin->default_branch =
        g_strdup(!named && event_is(event, "schedule") ? origin->branch : named);
}

static void describe_run(const Event *event, Origin *origin)
{
    const cJSON *run = json_get(event->payload, "workflow_run");
    origin->workflow_run = run ? json_get_id(run, "id") : variable_count("GITHUB_RUN_ID");
    origin->attempt = run ? json_get_id(run, "run_attempt") : variable_count("GITHUB_RUN_ATTEMPT");
    origin->project = g_strdup(variable_get("GITHUB_REPOSITORY"));
    if (origin->project)
        origin->project_url = g_strconcat(event->server_url, origin->project, NULL);
    if (origin->project && origin->workflow_run)
        origin->run_url = g_strdup_printf("%s/actions/runs/%" G_GINT64_FORMAT, origin->project_url,
                                          origin->workflow_run);
}

bool event_read(Event *event, GError **error)
{
    event->origin = record_new(&origin_type);
    event->origin->event = g_strdup(variable_get("GITHUB_EVENT_NAME"));
    read_addresses(event);
    bool readable = read_payload(event, error);
    describe_change(event, event->origin);
    describe_run(event, event->origin);
    return readable;
}

void event_clear(Event *event)
{
    record_free(event->origin);
    g_free(event->server_url);
    g_free(event->api_url);
    cJSON_Delete(event->payload);
}

static bool base_of_pull_request(const Event *event, EventBase *base, GError **error)
{
    const cJSON *target = json_get(json_get(event->payload, "pull_request"), "base");
    *base = (EventBase){g_strdup(commit_id(json_get_text(target, "sha"))),
                        .target = json_get_text(target, "ref")};
    return event->origin->pull_request ||
           fail(error, "the pull_request event names no pull request");
}

static bool base_of_push(const Event *event, EventBase *base, GError **error)
{
    if (cJSON_IsTrue(json_get(event->payload, "deleted")))
        return fail(error, "the push deleted its branch, so there is nothing to measure");
    const char *before = commit_id(json_get_text(event->payload, "before"));
    bool kept = cJSON_IsFalse(json_get(event->payload, "forced"));
    if (before)
        *base = (EventBase){g_strdup(before), "the branch's tip before the push", !kept};
    return true;
}

static bool base_of_merge_group(const Event *event, EventBase *base, GError **error)
{
    const cJSON *group = json_get(event->payload, "merge_group");
    *base = (EventBase){g_strdup(commit_id(json_get_text(group, "base_sha"))),
                        "the merge queue's base"};
    return base->revision || fail(error, "the merge_group event names no base commit");
}

bool event_base(const Event *event, EventBase *base, GError **error)
{
    if (!event->origin->event || !event_head())
        return fail(error, "GITHUB_EVENT_NAME and GITHUB_SHA do not say what to measure; "
                           "give --base and --head");
    if (event_is(event, "pull_request"))
        return base_of_pull_request(event, base, error);
    if (event_is(event, "push"))
        return base_of_push(event, base, error);
    if (event_is(event, "merge_group"))
        return base_of_merge_group(event, base, error);
    return event_is(event, "schedule") || event_is(event, "workflow_dispatch") ||
           fail(error,
                "the commit of a %s event is not a change to measure; run on pull_request, push, "
                "merge_group, schedule or workflow_dispatch, or give --base and --head",
                event->origin->event);
}
