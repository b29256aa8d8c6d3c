/* One request to GitHub and its reply. Nothing here retries or follows a redirect. */
#pragma once

#include "util/error.h"

/* Waits, and fails if the run is cancelled first. With 0 it only checks. */
typedef bool Pause(double seconds, GError **error);

typedef struct Http Http;

Http *http_new(const char *token, Pause *pause);
void http_free(Http *http);

typedef struct {
    long status;
    GString *body;
} Reply;

void reply_clear(Reply *reply);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reply, reply_clear)

/* Sends the token, so `url` has to be one that may see it. `version` names the API's, and like
 * `json` may be NULL. False if no whole reply came, in which case the request may yet have been
 * carried out. */
bool http_send(Http *http, const char *method, const char *url, const char *version,
               const char *json, Reply *reply, GError **error);

/* A header of the latest reply, or NULL. It lasts until the next call. */
const char *http_header(Http *http, const char *name);
