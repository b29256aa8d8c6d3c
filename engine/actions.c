#include "engine/actions.h"

#include "engine/database.h"
#include "engine/publish.h"
#include "gate/verdict/merge.h"
#include "github/pulls.h"
#include "github/token.h"
#include "github/workflow.h"
#include "runner/process/cancel.h"
#include "store/history.h"
#include "util/log.h"
#include "util/terminal.h"
#include "util/variable.h"

struct Actions {
    char *token, *git_header; /* NULL without a token */
    char *result_file;        /* NULL if the user named one */
    Event event;
    EventBase base;
    Origin origin; /* the request's: borrows from the event's */
};

Actions *actions_open(void)
{
    if (g_strcmp0(g_getenv("GITHUB_ACTIONS"), "true") != 0)
        return NULL;
    Actions *actions = g_new0(Actions, 1);
    actions->token = token_take();
    actions->git_header = actions->token ? token_git_header(actions->token) : NULL;
    return actions;
}

void actions_free(Actions *actions)
{
    event_clear(&actions->event);
    g_free(actions->base.revision);
    g_free(actions->git_header);
    g_free(actions->token);
    g_free(actions->result_file);
    g_free(actions);
}

/* The runner reads workflow commands from both streams, so they go to standard error when the
 * JSON takes standard output. */
static FILE *command_stream(const Delivery *delivery)
{
    return json_takes_stdout(delivery->json) ? stderr : stdout;
}

static void notice_empty_database(const Delivery *delivery, const char *path)
{
    g_autofree char *message = g_strdup_printf(
        "Starting on an empty database, %s. If every job says so, this runner does not keep its "
        "disk: keep the history on a branch, with the action's `history` input.",
        path);
    workflow_annotate(command_stream(delivery), "notice", "noisegate", message);
}

/* NULL if there is none yet, or with a warning if it cannot be read. A machine that only builds is
 * not expected to have one. */
static Store *open_history(const Delivery *delivery, const Request *request)
{
    g_autofree char *path = database_path(delivery->db);
    g_autoptr(GError) fault = NULL;
    bool exists = g_file_test(path, G_FILE_TEST_EXISTS);
    Store *store = exists ? database_open(delivery->db, STORE_READ, &fault) : NULL;
    if (fault)
        log_line("warning: %s", fault->message);
    g_autoptr(GPtrArray) runs = store ? store_runs(store, &(RunFilter){.most = 1}, NULL) : NULL;
    if (!request->out && (!exists || (runs && runs->len == 0)))
        notice_empty_database(delivery, path);
    return store;
}

static void place_result_file(Actions *actions, Delivery *delivery)
{
    const char *folder = variable_get("RUNNER_TEMP");
    if (!delivery->json && folder)
        delivery->json = actions->result_file =
            g_strdup_printf("%s/noisegate-%08x.json", folder, g_random_int());
}

static bool is_on_default_branch(const Origin *origin)
{
    return !origin->pull_request && origin->branch &&
           g_strcmp0(origin->branch, origin->default_branch) == 0;
}

/* Goes on from the last commit that was measured, so that none since then goes uncompared. The
 * gate's name is read from the checkout, since the commits are not known yet. */
static bool catch_up(Actions *actions, Store *store, const Delivery *delivery,
                     const Request *request, GError **error)
{
    g_autofree char *gate = request_gate_on_disk(request);
    g_autofree char *cpu =
        request->out ? NULL : database_machine(); /* a pack is measured elsewhere */
    NextRun next = {&actions->origin, gate, cpu, event_head()};
    char *last = NULL;
    if (store && !store_last_measured(store, &next, &last, error))
        return false;
    if (last)
        actions->base = (EventBase){last, "the last commit that was measured", .tentative = true};
    else
        workflow_annotate(command_stream(delivery), "warning", "noisegate",
                          "The history has no earlier run of this gate, so only the last commit "
                          "is compared.");
    return true;
}

static bool choose_commits(Actions *actions, Store *store, const Delivery *delivery,
                           Request *request, GError **error)
{
    if (request->head || request->dirty) {
        /* This head may not be on the event's branch, so it stays out of that branch's history. */
        if (!actions->origin.pull_request)
            actions->origin.branch = NULL;
        return true;
    }
    if (request->base)
        return true;
    if (!event_base(&actions->event, &actions->base, error))
        return false;
    if (origin_catches_up(&actions->origin) && is_on_default_branch(&actions->origin) &&
        !request->from && !catch_up(actions, store, delivery, request, error))
        return false;
    request->head = event_head();
    if (event_is(&actions->event, "pull_request")) {
        request->pull = &actions->base; /* its base depends on what kind of commit head is */
        return true;
    }
    request->base = actions->base.revision;
    request->rule = actions->base.rule;
    request->tentative = actions->base.tentative;
    return true;
}

bool actions_request(Actions *actions, Delivery *delivery, Request *request, GError **error)
{
    if (!actions)
        return true;
    place_result_file(actions, delivery);
    g_autoptr(Store) store = open_history(delivery, request);
    bool readable = event_read(&actions->event, error);
    request->actions = actions;
    request->all |= event_is(&actions->event, "schedule");
    actions->origin = *actions->event.origin;
    request->origin = &actions->origin;
    return readable && choose_commits(actions, store, delivery, request, error);
}

void actions_allow_fetch(const Actions *actions, Repository *repository)
{
    if (actions && repository)
        repository_allow_fetch(repository, true, actions->git_header, actions->event.server_url);
}

const char *actions_title(const Actions *actions)
{
    const cJSON *payload = actions ? actions->event.payload : NULL;
    return json_get_text(json_get(payload, "pull_request"), "title");
}

/* What is on the default branch, or in its merge queue, got there through the gate. */
static bool already_let_in(const Event *event)
{
    return event_is(event, "merge_group") || is_on_default_branch(event->origin);
}

bool actions_check_label(const Actions *actions, const char *label, GError **error)
{
    if (!actions || already_let_in(&actions->event))
        return true;
    g_autoptr(Api) api = api_new(&actions->event, actions->token, cancel_sleep, error);
    gint64 number;
    return api && pull_find(api, &actions->event, &number, error) &&
           pull_has_label(api, number, label, error);
}

/* A cancelled run posts nothing: usually a newer run has replaced it. */
static bool should_comment(const Actions *actions, const Result *result)
{
    if (!actions->event.origin->pull_request || !cancel_check(NULL))
        return false;
    if (result->shards > 1)
        log_line("no comment from one shard: give every shard's file to `noisegate comment`");
    else if (!actions->token)
        log_line("no comment, since GITHUB_TOKEN is not set");
    return result->shards <= 1 && actions->token;
}

static void warn(FILE *log, const GError *error, const char *advice)
{
    g_autofree char *message = g_strjoin("\n", error->message, advice, NULL);
    workflow_annotate(log, "warning", "noisegate", message);
}

void actions_publish(const Actions *actions, const Result *result, const Delivery *delivery)
{
    if (!actions)
        return;
    FILE *log = command_stream(delivery);
    const char *file = json_takes_stdout(delivery->json) ? NULL : delivery->json;
    g_autoptr(GError) job_fault = NULL;
    if (!publish_to_job(&actions->event, result, file, delivery->db, log, &job_fault))
        warn(log, job_fault, NULL);

    g_autoptr(GError) fault = NULL;
    if (!delivery->no_comment && should_comment(actions, result) &&
        !publish_comment(&actions->event, actions->token, result, delivery->db, &fault))
        warn(
            log, fault,
            g_error_matches(fault, API_ERROR, API_FORBIDDEN)
                ? "The job needs `pull-requests: write`. A fork's never has it: there, post from a "
                  "workflow_run workflow with `noisegate comment`."
                : NULL);
}
