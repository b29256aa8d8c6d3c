/* Pull requests as they are now. The API is asked, since a re-run gets its old payload again. */
#pragma once

#include "github/api.h"

/* The number of the event's pull request. Where the event names none, as under workflow_run, this
 * is the open one whose head is the event's commit in the event's repository. */
bool pull_find(Api *api, const Event *event, gint64 *number, GError **error);

/* Fails if the pull request lacks the label, or if its labels cannot be read. */
bool pull_has_label(Api *api, gint64 number, const char *label, GError **error);
