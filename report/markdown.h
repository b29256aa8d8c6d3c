/* The report as GitHub-flavoured Markdown, for a pull request's comment and a job's summary. */
#pragma once

#include "gate/model/result.h"

typedef struct {
    size_t limit;       /* in bytes; 0 for none. What does not fit is left out, and counted. */
    const char *link;   /* to the workflow run, from a trusted source; may be NULL */
    GHashTable *trends; /* from Metric to its sparkline; may be NULL */
} MarkdownOptions;

/* `options` may be NULL. */
char *report_markdown(const Result *result, const MarkdownOptions *options);
