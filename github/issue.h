/* The one issue that says what is still worse.
 *
 * Its marker (marked.h) lists the commits that the issue has told of. An edit notifies nobody, so a
 * commit that is new to the list also gets a comment. Only such a commit reopens the issue: one
 * that a person closed stays so. */
#pragma once

#include "github/api.h"

/* For the Markdown: GitHub takes 65,536 characters, and the marker needs some. */
#define ISSUE_LIMIT 55000

typedef struct {
    const char *scope; /* what it watches: each scope has an issue of its own */
    const char *title, *markdown;
    char *const *commits; /* that made something worse, newest first; none closes the issue */
} Issue;

bool issue_keep(Api *api, const Issue *issue, GError **error);
