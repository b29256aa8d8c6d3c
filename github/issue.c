#include "github/issue.h"

#include "util/list.h"
#include "util/log.h"

#define MOST_COMMITS 200
#define NAMED_COMMITS 10

typedef struct {
    gint64 number;
    bool open;
    char body[];
} Marked;

typedef struct {
    Api *api;
    const Issue *issue;
    const char *login;
    const char *prefix; /* of the marker, up to the commits */
    const char *body;
    GPtrArray *marked; /* of Marked, oldest first */
} Keeping;

static void collect_marked(const cJSON *issue, void *data)
{
    Keeping *keeping = data;
    const char *text = json_get_text(issue, "body");
    g_autofree char *body = g_strchomp(g_strdup(text ? text : ""));
    const char *marker = strrchr(body, '\n');
    if (!marker || !g_str_has_prefix(marker, keeping->prefix) || json_get(issue, "pull_request") ||
        g_strcmp0(json_get_text(json_get(issue, "user"), "login"), keeping->login) != 0)
        return;
    Marked *marked = g_malloc(sizeof *marked + strlen(body) + 1);
    marked->number = json_get_id(issue, "number");
    marked->open = g_strcmp0(json_get_text(issue, "state"), "open") == 0;
    memcpy(marked->body, body, strlen(body) + 1);
    g_ptr_array_add(keeping->marked, marked);
}

static int by_number(const void *a, const void *b)
{
    return ORDER((*(Marked *const *)a)->number, (*(Marked *const *)b)->number);
}

static bool find_ours(Keeping *keeping, GError **error)
{
    g_autofree char *login = g_uri_escape_string(keeping->login, NULL, FALSE);
    g_autofree char *path = g_strconcat("issues?state=all&creator=", login, NULL);
    g_ptr_array_set_size(keeping->marked, 0);
    bool listed = api_each(keeping->api, path, collect_marked, keeping, error);
    g_ptr_array_sort(keeping->marked, by_number);
    return listed;
}

/* `members` are names and texts in turn. */
static bool send_members(Api *api, const char *method, const char *path, const char *const *members,
                         GError **error)
{
    g_autoptr(cJSON) body = cJSON_CreateObject();
    for (; members[0]; members += 2)
        cJSON_AddItemToObject(body, members[0], json_text(members[1]));
    return api_call(api, method, path, body, NULL, error);
}
#define SEND(keeping, method, path, error, ...)                                                    \
    send_members((keeping)->api, method, path, (const char *[]){__VA_ARGS__, NULL}, error)

static char *path_of(const Marked *marked, const char *tail)
{
    return g_strdup_printf("issues/%" G_GINT64_FORMAT "%s", marked->number, tail);
}

static GStrv untold_commits(const Issue *issue, const Marked *marked)
{
    GStrv untold = NULL;
    for (guint i = 0; i < MOST_COMMITS && issue->commits[i]; i++) {
        g_autofree char *word = g_strdup_printf(" %.40s ", issue->commits[i]);
        if (!strstr(strrchr(marked->body, '\n'), word))
            strv_add(&untold, issue->commits[i]);
    }
    return untold;
}

/* The comment goes first: if the edit then fails, someone is told twice, and not never. */
static bool update(const Keeping *keeping, const Marked *marked, GError **error)
{
    const Issue *issue = keeping->issue;
    g_auto(GStrv) untold = untold_commits(issue, marked);
    g_autofree char *names = strv_summary(untold, NAMED_COMMITS);
    g_autofree char *news =
        g_strdup_printf("Worse since %s. The description has the figures.", names);
    g_autofree char *comments = path_of(marked, "/comments"), *path = path_of(marked, "");
    bool open = untold || (marked->open && !strv_empty(issue->commits));
    bool current = open == marked->open && g_str_equal(marked->body, keeping->body);
    if ((untold && !SEND(keeping, "POST", comments, error, "body", news)) ||
        (!current && !SEND(keeping, "PATCH", path, error, "title", issue->title, "body",
                           keeping->body, "state", open ? "open" : "closed")))
        return false;
    log_line("issue #%" G_GINT64_FORMAT " is up to date, and %s", marked->number,
             open ? "open" : "closed");
    return true;
}

/* There are several if two jobs both found none, and each made one. */
static bool close_spares(const Keeping *keeping, GError **error)
{
    FOR_EACH (const Marked, marked, keeping->marked) {
        g_autofree char *path = path_of(marked, "");
        if (marked != keeping->marked->pdata[0] && marked->open &&
            !SEND(keeping, "PATCH", path, error, "state", "closed"))
            return false;
    }
    return true;
}

static bool create_or_update(Keeping *keeping, GError **error)
{
    const Issue *issue = keeping->issue;
    if (!find_ours(keeping, error))
        return false;
    if (keeping->marked->len > 0)
        return update(keeping, keeping->marked->pdata[0], error) && close_spares(keeping, error);
    if (strv_empty(issue->commits))
        return true;
    if (!SEND(keeping, "POST", "issues", error, "title", issue->title, "body", keeping->body))
        return false;
    log_line("opened an issue");
    return true;
}

/* A POST without an answer may have arrived, so each try starts by looking. */
static bool keep_trying(Keeping *keeping, GError **error)
{
    for (guint failures = 1;; failures++) {
        g_autoptr(GError) fault = NULL;
        if (create_or_update(keeping, &fault))
            return true;
        if (failures == API_MOST_TRIES || !g_error_matches(fault, API_ERROR, API_UNCERTAIN)) {
            g_propagate_error(error, g_steal_pointer(&fault));
            return false;
        }
        if (!api_back_off(keeping->api, failures, error))
            return false;
    }
}

bool issue_keep(Api *api, const Issue *issue, GError **error)
{
    /* Hashed, because a name could end the HTML comment that hides the marker. */
    g_autofree char *scope = g_compute_checksum_for_string(G_CHECKSUM_SHA256, issue->scope, -1);
    g_autofree char *prefix = g_strdup_printf("\n<!-- noisegate changes %.16s ", scope);
    g_autoptr(GString) body = g_string_append(g_string_new(issue->markdown), prefix);
    for (guint i = 0; i < MOST_COMMITS && issue->commits[i]; i++)
        g_string_append_printf(body, "%.40s ", issue->commits[i]);
    g_string_append(body, "-->");

    g_autofree char *login = api_login(api, error);
    g_autoptr(GPtrArray) marked = g_ptr_array_new_with_free_func(g_free);
    return login && keep_trying(&(Keeping){api, issue, login, prefix, body->str, marked}, error);
}
