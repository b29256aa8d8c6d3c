#include "github/comment.h"

#include "github/marked.h"
#include "util/list.h"
#include "util/log.h"

/* What orders two runs, most significant first. A re-run keeps its run's id, so re-running an old
 * commit does not make it the newest. */
enum { STAMP_RUN, STAMP_ATTEMPT, STAMP_TIME, STAMP_PARTS };
typedef struct {
    gint64 part[STAMP_PARTS];
} Stamp;

typedef struct {
    Api *api;
    char *path;   /* of the pull request's comments */
    char *prefix; /* of the marker, up to the stamp */
    char *body;
    Stamp stamp;
    char *login; /* the token's; NULL until it is needed */
    bool sent;   /* a POST of ours may have arrived */
} Posting;

/* The smaller of the two, where zero stands for unknown. */
static gint64 at_most(gint64 claimed, gint64 known)
{
    return claimed > 0 && (!known || claimed < known) ? claimed : known;
}

static Stamp stamp_of(const Origin *origin, const Result *result)
{
    return (Stamp){{at_most(result->origin.workflow_run, origin->workflow_run),
                    at_most(result->origin.attempt, origin->attempt),
                    at_most(result->time, time(NULL))}};
}

static bool stamp_is_later(const Stamp *a, const Stamp *b)
{
    for (int i = 0; i < STAMP_PARTS; i++) {
        if (a->part[i] && b->part[i] && a->part[i] != b->part[i])
            return a->part[i] > b->part[i];
    }
    return false;
}

static Stamp stamp_in(const Posting *posting, const Marked *marked)
{
    Stamp stamp;
    char *rest = (char *)marked_marker(marked) + strlen(posting->prefix);
    for (int i = 0; i < STAMP_PARTS; i++)
        stamp.part[i] = g_ascii_strtoll(rest, &rest, 10);
    return stamp;
}

/* A list of Marked. */
static GPtrArray *find_ours(Posting *posting, GError **error)
{
    g_autoptr(GPtrArray) found = marked_list(posting->api, posting->path, posting->prefix, error);
    if (!found ||
        (found->len && !posting->login && !(posting->login = api_login(posting->api, error))))
        return NULL;
    for (guint i = found->len; i-- > 0;) {
        const Marked *marked = found->pdata[i];
        if (g_strcmp0(marked->author, posting->login) != 0 &&
            !(posting->sent && g_str_equal(marked->body, posting->body)))
            g_ptr_array_remove_index(found, i);
    }
    return g_steal_pointer(&found);
}

static char *path_of(const Marked *marked)
{
    return g_strdup_printf("issues/comments/%" G_GINT64_FORMAT, marked->id);
}

static bool rewrite(const Posting *posting, const Marked *marked, GError **error)
{
    g_autofree char *path = path_of(marked);
    if (g_str_equal(marked->body, posting->body) ||
        api_call(posting->api, "PATCH", path, MEMBERS("body", posting->body), NULL, error))
        return true;
    if (g_error_matches(*error, API_ERROR, API_NOT_FOUND))
        (*error)->code = API_UNCERTAIN; /* it was just deleted, so look again */
    return false;
}

/* There are several comments if two runs both found none, and each made one. A spare that cannot be
 * deleted does no harm, so that is no failure. */
static bool update(const Posting *posting, const GPtrArray *ours, GError **error)
{
    const Marked *later = NULL;
    Stamp latest = posting->stamp;
    FOR_EACH (const Marked, marked, ours) {
        Stamp stamp = stamp_in(posting, marked);
        if (stamp_is_later(&stamp, &latest)) {
            later = marked;
            latest = stamp;
        }
    }
    const Marked *kept = later ? later : ours->pdata[0];
    if (!later && !rewrite(posting, kept, error))
        return false;
    FOR_EACH (const Marked, marked, ours) {
        g_autofree char *path = path_of(marked);
        if (marked != kept)
            api_call(posting->api, "DELETE", path, NULL, NULL, NULL);
    }
    log_line("the pull request's comment is %s",
             later ? "from a later run, and stays as it is" : "up to date");
    return true;
}

/* Some servers, such as Gitea, tell a token who it is only by the comment that it makes. An earlier
 * one may then turn out to be ours too. */
static bool create(Posting *posting, GError **error)
{
    g_autoptr(cJSON) made = NULL;
    posting->sent = true;
    if (!api_call(posting->api, "POST", posting->path, MEMBERS("body", posting->body), &made,
                  error))
        return false;
    log_line("commented on the pull request");
    const char *author = json_get_text(json_get(made, "user"), "login");
    if (!posting->login || !author || g_str_equal(author, posting->login))
        return true;
    g_free(posting->login);
    posting->login = g_strdup(author);
    g_autoptr(GPtrArray) ours = find_ours(posting, error);
    return ours && (ours->len < 2 || update(posting, ours, error));
}

/* A POST without an answer may have arrived, so each attempt starts by looking. */
static bool create_or_update(Api *api G_GNUC_UNUSED, void *posting, GError **error)
{
    g_autoptr(GPtrArray) ours = find_ours(posting, error);
    return ours && (ours->len ? update(posting, ours, error) : create(posting, error));
}

bool comment_post(Api *api, gint64 pull_request, const Origin *origin, const Result *result,
                  const char *markdown, GError **error)
{
    g_autofree char *prefix = marker_start("noisegate", result->gate ? result->gate : "");
    Stamp stamp = stamp_of(origin, result);
    g_autofree char *body = g_strdup_printf(
        "%s%s%" G_GINT64_FORMAT " %" G_GINT64_FORMAT " %" G_GINT64_FORMAT " -->", markdown, prefix,
        stamp.part[STAMP_RUN], stamp.part[STAMP_ATTEMPT], stamp.part[STAMP_TIME]);
    g_autofree char *path = g_strdup_printf("issues/%" G_GINT64_FORMAT "/comments", pull_request);
    Posting posting = {api, path, prefix, body, stamp};
    bool posted = api_persist(api, create_or_update, &posting, error);
    g_free(posting.login);
    return posted;
}
