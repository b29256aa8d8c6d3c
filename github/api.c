#include "github/api.h"

#include "util/log.h"
#include "util/text.h"
#include "util/variable.h"

#include <math.h>

#define API_VERSION "2022-11-28"
#define ACTIONS_LOGIN "github-actions[bot]"

#define MOST_REDIRECTS 5
#define MOST_PAGES 200
#define MOST_TRIES 4

/* A limit that names no time is waited out for a minute, then for two. A runner's time costs
 * money, so all waits together last little longer than that. */
#define LIMIT_SECONDS 60
#define PATIENCE_SECONDS 200

struct Api {
    Http *http;
    Pause *pause;
    char *root, *repository;
    const char *version;
    gint64 last_write; /* on the monotonic clock */
    double waited;     /* for rate limits, in seconds */
};

/* A request, and what has become of it so far. */
typedef struct {
    const char *method;
    char *url, *json;
    guint redirects, limits;
    cJSON *answer;
} Call;

static void call_clear(Call *call)
{
    g_free(call->url);
    g_free(call->json);
    cJSON_Delete(call->answer);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Call, call_clear)

Api *api_new(const Event *event, const char *token, Pause *pause, GError **error)
{
    if (!token || !event->origin->project) {
        fail(error, "%s is not set", token ? "GITHUB_REPOSITORY" : "GITHUB_TOKEN");
        return NULL;
    }
    Api api = {http_new(token, pause), pause, g_strdup(event->api_url),
               g_strdup(event->origin->project), API_VERSION};
    return g_memdup2(&api, sizeof api);
}

void api_free(Api *api)
{
    http_free(api->http);
    g_free(api->root);
    g_free(api->repository);
    g_free(api);
}

static char *origin_of(const char *url)
{
    g_autofree char *scheme = NULL;
    g_autofree char *host = NULL;
    int port;
    if (!g_uri_split_network(url, G_URI_FLAGS_SCHEME_NORMALIZE, &scheme, &host, &port, NULL))
        return NULL;
    g_autofree char *origin = g_strdup_printf("%s://%s:%d", scheme, host, port);
    return g_ascii_strdown(origin, -1);
}

/* Points the call at an address that the server gave. */
static bool call_move(const Api *api, Call *call, const char *address, GError **error)
{
    g_autofree char *url = g_uri_resolve_relative(call->url, address, G_URI_FLAGS_ENCODED, NULL);
    g_autofree char *ours = origin_of(api->root);
    g_autofree char *theirs = url ? origin_of(url) : NULL;
    if (!theirs || g_strcmp0(ours, theirs) != 0)
        return fail(error, "not following %s, which is outside the API", address);
    g_free(call->url);
    call->url = g_steal_pointer(&url);
    return true;
}

/* GitHub tells some rate limits, and an unsupported version, from other refusals only in words. */
static bool answer_mentions(const Call *call, const char *pattern)
{
    const char *message = json_get_text(call->answer, "message");
    return message && g_regex_match_simple(pattern, message, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static double header_number(const Api *api, const char *name)
{
    const char *value = http_header(api->http, name);
    return value && g_ascii_isdigit(*value) ? g_ascii_strtod(value, NULL) : NAN;
}

/* How long a rate limit asks us to wait, or NaN if the reply is no rate limit. */
static double limit_delay(const Api *api, const Call *call, long status)
{
    if (status != 403 && status != 429)
        return NAN;
    double retry_after = header_number(api, "retry-after");
    if (!isnan(retry_after))
        return retry_after;
    bool spent = header_number(api, "x-ratelimit-remaining") == 0;
    double reset = header_number(api, "x-ratelimit-reset");
    if (spent && !isnan(reset))
        return fmax(1, reset - (double)time(NULL));
    bool limited = spent || status == 429 || answer_mentions(call, "rate limit");
    return limited ? ldexp(LIMIT_SECONDS, (int)call->limits) : NAN;
}

static bool wait_for_limit(Api *api, Call *call, double seconds, GError **error)
{
    api->waited += seconds;
    if (++call->limits > MOST_TRIES || api->waited > PATIENCE_SECONDS)
        return fail(error, "GitHub's rate limit holds for another %.0f s", seconds);
    log_line("GitHub's rate limit: waiting %.0f s", seconds);
    return api->pause(seconds, error);
}

bool api_persist(Api *api, ApiAttempt *attempt, void *data, GError **error)
{
    for (int tries = 1;; tries++) {
        g_autoptr(GError) fault = NULL;
        if (attempt(api, data, &fault))
            return true;
        if (!g_error_matches(fault, API_ERROR, API_UNCERTAIN)) {
            g_propagate_error(error, g_steal_pointer(&fault));
            return false;
        }
        if (tries == MOST_TRIES)
            return fail(error, "%s", fault->message);
        if (!api->pause(ldexp(0.5, tries), error))
            return false;
    }
}

static void set_refusal(const Api *api, const Call *call, long status, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    const char *message = json_get_text(call->answer, "message");
    g_string_printf(text, "HTTP %ld%s%s", status, message ? ": " : "", message ? message : "");
    const cJSON *problem = cJSON_GetArrayItem(json_get(call->answer, "errors"), 0);
    const char *detail =
        json_get_text(problem, json_get_text(problem, "message") ? "message" : "code");
    if (detail)
        g_string_append_printf(text, " (%s)", detail);
    const char *permissions = http_header(api->http, "x-accepted-github-permissions");
    if (status == 403 && permissions)
        g_string_append_printf(text, " (the token needs %s)", permissions);

    g_autofree char *masked = text_mask(text->str);
    g_autofree char *shown = text_shorten(masked, 500);
    ApiError code = status >= 500   ? API_UNCERTAIN
                    : status == 403 ? API_FORBIDDEN
                    : status == 404 ? API_NOT_FOUND
                                    : API_REFUSED;
    g_set_error_literal(error, API_ERROR, code, shown);
}

/* Whether to send the call again after this reply, which was no success. */
static bool recover(Api *api, Call *call, long status, GError **error)
{
    const char *location = http_header(api->http, "location");
    if (location && (status == 301 || status == 302 || status == 307 || status == 308))
        return ++call->redirects > MOST_REDIRECTS ? fail(error, "too many redirects")
                                                  : call_move(api, call, location, error);
    double delay = limit_delay(api, call, status);
    if (!isnan(delay))
        return wait_for_limit(api, call, delay, error);
    if ((status == 400 || status == 410) && api->version && answer_mentions(call, "version")) {
        api->version = NULL; /* too new for this server, or retired: take its default */
        return true;
    }
    set_refusal(api, call, status, error);
    return false;
}

static bool send_once(Api *api, Call *call, long *status, GError **error)
{
    bool writes = !g_str_equal(call->method, "GET");
    double since_write = (double)(g_get_monotonic_time() - api->last_write) / G_USEC_PER_SEC;
    if (writes && api->last_write && !api->pause(fmax(0, 1 - since_write), error))
        return false;

    g_autoptr(GError) silence = NULL;
    *status = http_send(api->http, call->method, call->url, api->version, call->json, &silence);
    if (writes)
        api->last_write = g_get_monotonic_time();
    cJSON_Delete(call->answer);
    call->answer = http_json(api->http);
    if (silence)
        g_set_error_literal(error, API_ERROR, API_UNCERTAIN, silence->message);
    return !silence;
}

static bool send_until_answered(Api *api, void *call, GError **error)
{
    long status;
    while (send_once(api, call, &status, error)) {
        if (status / 100 == 2)
            return true;
        if (!recover(api, call, status, error))
            break;
    }
    return false;
}

static bool call_make(Api *api, Call *call, GError **error)
{
    bool made = g_str_equal(call->method, "POST")
                    ? send_until_answered(api, call, error)
                    : api_persist(api, send_until_answered, call, error);
    return made || fail_within(error, "%s %s: ", call->method, call->url);
}

static char *url_of(const Api *api, const char *path)
{
    return *path == '/' ? g_strconcat(api->root, path, NULL)
                        : g_strdup_printf("%s/repos/%s/%s", api->root, api->repository, path);
}

bool api_call(Api *api, const char *method, const char *path, const char *const *members,
              cJSON **answer, GError **error)
{
    g_autoptr(cJSON) body = cJSON_CreateObject();
    for (const char *const *member = members; member && *member; member += 2)
        json_add_text(body, member[0], member[1]);
    g_auto(Call) call = {method, url_of(api, path), members ? cJSON_PrintUnformatted(body) : NULL};
    if (!call_make(api, &call, error))
        return false;
    if (answer)
        *answer = g_steal_pointer(&call.answer);
    return true;
}

static char *next_page(const Api *api)
{
    const char *links = http_header(api->http, "link");
    g_autoptr(GRegex) next = g_regex_new("<([^>]*)>[^<]*\\brel=\"?next\\b", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return links && g_regex_match(next, links, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

bool api_each(Api *api, const char *path, ApiVisitor *visit, void *data, GError **error)
{
    g_autofree char *paged = g_strconcat(path, strchr(path, '?') ? "&" : "?", "per_page=100", NULL);
    g_auto(Call) call = {"GET", url_of(api, paged)};
    for (guint page = 0; page < MOST_PAGES; page++) {
        call.redirects = call.limits = 0;
        if (!call_make(api, &call, error))
            return false;
        if (!cJSON_IsArray(call.answer))
            return fail(error, "GET %s: the reply is not a list", call.url);
        FOR_EACH_JSON (item, call.answer)
            visit(item, data);
        g_autofree char *next = next_page(api);
        if (!next)
            return true;
        if (!call_move(api, &call, next, error))
            return false;
    }
    return fail(error, "GET %s: more than the limit of %d pages", path, MOST_PAGES);
}

/* An App can learn its login only from GraphQL, which may leave out the "[bot]" of its comments.
 * Where that gives no answer, the token is taken for the workflow's own. */
static char *app_login(Api *api)
{
    const char *address = variable_get("GITHUB_GRAPHQL_URL");
    g_auto(Call) call = {"POST", g_strdup(api->root), g_strdup("{\"query\":\"{viewer{login}}\"}")};
    bool asked = address && call_move(api, &call, address, NULL) && call_make(api, &call, NULL);
    const char *login = json_get_text(json_get(json_get(call.answer, "data"), "viewer"), "login");
    if (!asked || !login)
        return g_strdup(ACTIONS_LOGIN);
    return g_strconcat(login, g_str_has_suffix(login, "[bot]") ? "" : "[bot]", NULL);
}

char *api_login(Api *api, GError **error)
{
    g_autoptr(cJSON) user = NULL;
    g_autoptr(GError) fault = NULL;
    if (!api_call(api, "GET", "/user", NULL, &user, &fault) && fault->domain != API_ERROR) {
        g_propagate_error(error, g_steal_pointer(&fault));
        return NULL;
    }
    const char *login = json_get_text(user, "login");
    return login ? g_strdup(login) : app_login(api);
}
