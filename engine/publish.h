/* On GitHub: a result in the job and on the pull request, and the history in an issue. */
#pragma once

#include "github/api.h"
#include "report/history_bulletin.h"

#include <stdio.h>

/* The outputs, the annotations and the job summary. `file` is the result's, and may be NULL. */
bool publish_to_job(const Event *event, const Result *result, const char *file, const char *db,
                    FILE *log, GError **error);

bool publish_comment(const Event *event, const char *token, const Result *result, const char *db,
                     GError **error);

/* Also writes the job's summary. `scope` is as in an Issue. */
bool publish_issue(const Event *event, const char *token, const Bulletin *bulletin,
                   const char *scope, GError **error);
