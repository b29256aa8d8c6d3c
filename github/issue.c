#include "github/issue.h"

#include "github/marked.h"
#include "util/list.h"
#include "util/log.h"

#define MOST_COMMITS 200
#define NAMED_COMMITS 10

typedef struct {
    const Issue *issue;
    const char *login;
    const char *prefix; /* of the marker, up to the commits */
    const char *body;
} Keeping;

static char *path_of(const Marked *marked, const char *tail)
{
    return g_strdup_printf("issues/%" G_GINT64_FORMAT "%s", marked->number, tail);
}

static GStrv untold_commits(const Issue *issue, const Marked *marked)
{
    GStrv untold = NULL;
    for (guint i = 0; i < MOST_COMMITS && issue->commits[i]; i++) {
        g_autofree char *word = g_strdup_printf(" %.40s ", issue->commits[i]);
        if (!strstr(marked_marker(marked), word))
            strv_add(&untold, issue->commits[i]);
    }
    return untold;
}

/* The comment goes first: if the edit then fails, someone is told twice, and not never. */
static bool update(Api *api, const Keeping *keeping, const Marked *marked, GError **error)
{
    const Issue *issue = keeping->issue;
    g_auto(GStrv) untold = untold_commits(issue, marked);
    g_autofree char *names = strv_summary(untold, NAMED_COMMITS);
    g_autofree char *news =
        g_strdup_printf("Worse since %s. The description has the figures.", names);
    g_autofree char *comments = path_of(marked, "/comments"), *path = path_of(marked, "");
    bool open = untold || (marked->open && !strv_empty(issue->commits));
    bool current = open == marked->open && g_str_equal(marked->body, keeping->body);
    if ((untold && !api_call(api, "POST", comments, MEMBERS("body", news), NULL, error)) ||
        (!current && !api_call(api, "PATCH", path,
                               MEMBERS("title", issue->title, "body", keeping->body, "state",
                                       open ? "open" : "closed"),
                               NULL, error)))
        return false;
    log_line("issue #%" G_GINT64_FORMAT " is up to date, and %s", marked->number,
             open ? "open" : "closed");
    return true;
}

static bool close_spare(Api *api, const Marked *marked, GError **error)
{
    g_autofree char *path = path_of(marked, "");
    return !marked->open || api_call(api, "PATCH", path, MEMBERS("state", "closed"), NULL, error);
}

/* A POST without an answer may have arrived, so each attempt starts by looking. There are several
 * issues if two jobs both found none, and each made one. */
static bool create_or_update(Api *api, void *data, GError **error)
{
    const Keeping *keeping = data;
    const Issue *issue = keeping->issue;
    g_autofree char *login = g_uri_escape_string(keeping->login, NULL, FALSE);
    g_autofree char *path = g_strconcat("issues?state=all&creator=", login, NULL);
    g_autoptr(GPtrArray) found = marked_list(api, path, keeping->prefix, error);
    guint ours = 0;
    FOR_EACH (const Marked, marked, found) {
        if (g_strcmp0(marked->author, keeping->login) == 0 &&
            !(ours++ ? close_spare(api, marked, error) : update(api, keeping, marked, error)))
            return false;
    }
    if (!found || ours || strv_empty(issue->commits))
        return found;
    if (!api_call(api, "POST", "issues", MEMBERS("title", issue->title, "body", keeping->body),
                  NULL, error))
        return false;
    log_line("opened an issue");
    return true;
}

bool issue_keep(Api *api, const Issue *issue, GError **error)
{
    g_autofree char *prefix = marker_start("noisegate changes", issue->scope);
    g_autoptr(GString) body = g_string_append(g_string_new(issue->markdown), prefix);
    for (guint i = 0; i < MOST_COMMITS && issue->commits[i]; i++)
        g_string_append_printf(body, "%.40s ", issue->commits[i]);
    g_string_append(body, "-->");

    g_autofree char *login = api_login(api, error);
    return login &&
           api_persist(api, create_or_update, &(Keeping){issue, login, prefix, body->str}, error);
}
