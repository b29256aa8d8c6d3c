/* Pull requests as they are now. The API is asked, since a re-run gets its old payload again. */
#pragma once

#include "github/api.h"

/* The event's own or else, as under workflow_run, the open one whose head is the event's commit in
 * the event's repository. */
bool pull_find(Api *api, const Event *event, gint64 *number, GError **error);

/* Fails, saying so, if it does not. */
bool pull_has_label(Api *api, gint64 number, const char *label, GError **error);
