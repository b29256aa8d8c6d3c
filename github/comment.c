#include "github/comment.h"

#include "util/list.h"
#include "util/log.h"

/* What orders two runs, most significant first. A re-run keeps its run's id, so re-running an old
 * commit does not make it the newest. */
enum { STAMP_RUN, STAMP_ATTEMPT, STAMP_TIME, STAMP_PARTS };
typedef struct {
    gint64 part[STAMP_PARTS];
} Stamp;

typedef struct {
    gint64 id;
    char *author;
    Stamp stamp;
    bool same_body;
} Marked;

typedef struct {
    Api *api;
    char *path;   /* of the pull request's comments */
    char *prefix; /* of the marker, up to the stamp */
    char *body;
    Stamp stamp;
    char *login;       /* the token's; NULL until it is needed */
    bool sent;         /* a POST of ours may have arrived */
    GPtrArray *marked; /* of Marked, oldest first */
} Posting;

static void marked_free(void *data)
{
    Marked *marked = data;
    g_free(marked->author);
    g_free(marked);
}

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

static void collect_marked(const cJSON *comment, void *data)
{
    Posting *posting = data;
    const char *text = json_get_text(comment, "body");
    g_autofree char *body = g_strchomp(g_strdup(text ? text : ""));
    char *marker = strrchr(body, '\n');
    if (!marker || !g_str_has_prefix(marker, posting->prefix))
        return;

    Marked marked = {
        .id = json_get_id(comment, "id"),
        .author = g_strdup(json_get_text(json_get(comment, "user"), "login")),
        .same_body = g_str_equal(body, posting->body),
    };
    char *rest = marker + strlen(posting->prefix);
    for (int i = 0; i < STAMP_PARTS; i++)
        marked.stamp.part[i] = g_ascii_strtoll(rest, &rest, 10);
    g_ptr_array_add(posting->marked, g_memdup2(&marked, sizeof marked));
}

/* Leaves only our own in `marked`. */
static bool find_ours(Posting *posting, GError **error)
{
    g_ptr_array_set_size(posting->marked, 0);
    if (!api_each(posting->api, posting->path, collect_marked, posting, error))
        return false;
    if (posting->marked->len == 0)
        return true;
    if (!posting->login && !(posting->login = api_login(posting->api, error)))
        return false;
    for (guint i = posting->marked->len; i-- > 0;) {
        const Marked *marked = posting->marked->pdata[i];
        if (g_strcmp0(marked->author, posting->login) != 0 && !(posting->sent && marked->same_body))
            g_ptr_array_remove_index(posting->marked, i);
    }
    return true;
}

static bool send_body(const Posting *posting, const char *method, const char *path, cJSON **answer,
                      GError **error)
{
    g_autoptr(cJSON) body = cJSON_CreateObject();
    json_add_text(body, "body", posting->body);
    return api_call(posting->api, method, path, body, answer, error);
}

static char *path_of(const Marked *marked)
{
    return g_strdup_printf("issues/comments/%" G_GINT64_FORMAT, marked->id);
}

/* There are several comments if two runs both found none, and each made one. A spare that cannot be
 * deleted does no harm, so that is no failure. */
static void delete_spares(const Posting *posting, const Marked *kept)
{
    FOR_EACH (const Marked, marked, posting->marked) {
        g_autofree char *path = path_of(marked);
        if (marked != kept)
            api_call(posting->api, "DELETE", path, NULL, NULL, NULL);
    }
}

static bool update(const Posting *posting, GError **error)
{
    const Marked *later = NULL;
    FOR_EACH (const Marked, marked, posting->marked) {
        if (stamp_is_later(&marked->stamp, later ? &later->stamp : &posting->stamp))
            later = marked;
    }
    if (later) {
        log_line("the pull request's comment is from a later run, and stays as it is");
        delete_spares(posting, later);
        return true;
    }
    const Marked *first = posting->marked->pdata[0];
    g_autofree char *path = path_of(first);
    if (!first->same_body && !send_body(posting, "PATCH", path, NULL, error))
        return false;
    delete_spares(posting, first);
    log_line("the pull request's comment is up to date");
    return true;
}

/* Some servers, such as Gitea, tell a token who it is only by the comment that it makes. An earlier
 * one may then turn out to be ours too. */
static bool create(Posting *posting, GError **error)
{
    g_autoptr(cJSON) made = NULL;
    posting->sent = true;
    if (!send_body(posting, "POST", posting->path, &made, error))
        return false;
    log_line("commented on the pull request");
    const char *author = json_get_text(json_get(made, "user"), "login");
    if (!posting->login || !author || g_str_equal(author, posting->login))
        return true;
    g_free(posting->login);
    posting->login = g_strdup(author);
    return find_ours(posting, error) && (posting->marked->len < 2 || update(posting, error));
}

/* Looks again after a POST without an answer, or a PATCH of a comment that was just deleted. */
static bool create_or_update(Posting *posting, GError **error)
{
    for (guint failures = 1; find_ours(posting, error); failures++) {
        g_autoptr(GError) fault = NULL;
        bool exists = posting->marked->len > 0;
        if (exists ? update(posting, &fault) : create(posting, &fault))
            return true;
        if (failures == API_MOST_TRIES ||
            !g_error_matches(fault, API_ERROR, exists ? API_NOT_FOUND : API_UNCERTAIN)) {
            g_propagate_error(error, g_steal_pointer(&fault));
            break;
        }
        if (!api_back_off(posting->api, failures, error))
            break;
    }
    return false;
}

bool comment_post(Api *api, gint64 pull_request, const Origin *origin, const Result *result,
                  const char *markdown, GError **error)
{
    /* Hashed, because a name could end the HTML comment that hides the marker. */
    g_autofree char *gate =
        g_compute_checksum_for_string(G_CHECKSUM_SHA256, result->gate ? result->gate : "", -1);
    g_autofree char *prefix = g_strdup_printf("\n<!-- noisegate %.16s ", gate);
    Stamp stamp = stamp_of(origin, result);
    g_autofree char *body = g_strdup_printf(
        "%s%s%" G_GINT64_FORMAT " %" G_GINT64_FORMAT " %" G_GINT64_FORMAT " -->", markdown, prefix,
        stamp.part[STAMP_RUN], stamp.part[STAMP_ATTEMPT], stamp.part[STAMP_TIME]);
    g_autofree char *path = g_strdup_printf("issues/%" G_GINT64_FORMAT "/comments", pull_request);
    g_autoptr(GPtrArray) marked = g_ptr_array_new_with_free_func(marked_free);
    Posting posting = {api, path, prefix, body, stamp, .marked = marked};
    bool posted = create_or_update(&posting, error);
    g_free(posting.login);
    return posted;
}
