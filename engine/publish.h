/* A result on GitHub: in the job, and on the pull request. */
#pragma once

#include "github/api.h"

#include <stdio.h>

/* The outputs, the annotations and the job summary. `file` is the result's, and may be NULL. */
bool publish_to_job(const Event *event, const Result *result, const char *file, const char *db,
                    FILE *log, GError **error);

bool publish_comment(const Event *event, const char *token, const Result *result, const char *db,
                     GError **error);
