/* One request to GitHub and its reply. Nothing here retries or follows a redirect. */
#pragma once

#include "util/json.h"

/* Waits, and fails if the run is cancelled first. With 0 it only checks. */
typedef bool Pause(double seconds, GError **error);

typedef struct Http Http;

Http *http_new(const char *token, Pause *pause);
void http_free(Http *http);

/* Sends the token, so `url` has to be one that may see it. `version` names the API's, and like
 * `json` may be NULL. Gives the reply's status, or 0 if no whole reply came, in which case the
 * request may yet have been carried out. */
long http_send(Http *http, const char *method, const char *url, const char *version,
               const char *json, GError **error);

/* The body of the latest reply, parsed; NULL if it is not JSON. The caller frees it. */
cJSON *http_json(const Http *http);

/* A header of the latest reply, or NULL. It lasts until the next call. */
const char *http_header(Http *http, const char *name);
