/* The one comment that a gate keeps on a pull request. Its marker (marked.h) says which run wrote
 * it. */
#pragma once

#include "github/api.h"

/* For the Markdown: GitHub takes 65,536 characters, and the marker needs a few. */
#define COMMENT_LIMIT 65000

/* Creates or updates it, unless it is from a later run already. The result may be anyone's, so it
 * can claim to be older than `origin`, the event's run, but not newer. */
bool comment_post(Api *api, gint64 pull_request, const Origin *origin, const Result *result,
                  const char *markdown, GError **error);
