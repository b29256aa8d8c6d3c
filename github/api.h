/* GitHub's REST API, used by its rules: one request at a time, writes a second apart, rate limits
 * waited out, and server faults retried a few times.
 *
 * The token goes to the API's own scheme, host and port only, wherever a redirect or a page's link
 * may point. A POST that may have been carried out is never sent again from here. */
#pragma once

#include "github/event.h"
#include "github/http.h"

#define API_ERROR (g_quark_from_static_string("noisegate-api"))

typedef enum {
    API_REFUSED,   /* GitHub said no, and would say so again */
    API_FORBIDDEN, /* to this token */
    API_NOT_FOUND, /* or is hidden from this token */
    API_UNCERTAIN, /* no answer, or a server fault: a POST may or may not have happened */
} ApiError;

typedef struct Api Api;

/* Fails without a token, or if the event names no repository. */
Api *api_new(const Event *event, const char *token, Pause *pause, GError **error);
void api_free(Api *api);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Api, api_free)

/* `path` is below the repository ("issues/7/labels") or, with a leading slash, below the API's
 * root. `members` are the names and texts of the body in turn. They and `answer` may be NULL. */
bool api_call(Api *api, const char *method, const char *path, const char *const *members,
              cJSON **answer, GError **error);
#define MEMBERS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Every item of every page. */
typedef void ApiVisitor(const cJSON *item, void *data);
bool api_each(Api *api, const char *path, ApiVisitor *visit, void *data, GError **error);

/* The login under which this token's comments appear. */
char *api_login(Api *api, GError **error);

/* Repeats an attempt a few times while it ends in API_UNCERTAIN, with ever longer waits. The error
 * that it gives up with is a plain one, so that an outer attempt is not repeated too. */
typedef bool ApiAttempt(Api *api, void *data, GError **error);
bool api_persist(Api *api, ApiAttempt *attempt, void *data, GError **error);
