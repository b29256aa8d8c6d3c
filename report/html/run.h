/* A run's page, whether it stands alone or in a dashboard. */
#pragma once

#include "report/html/site.h"

typedef struct {
    const Result *result;
    const Site *site;    /* NULL for a page that stands alone. A site shows no text from a log. */
    const char *project; /* the run's, in the site */

    /* The comparison that is being written, and its list of Row. */
    const Comparison *comparison;
    const GPtrArray *rows;
} RunPage;

/* The body of a run's page. */
void html_run(GString *out, const RunPage *page);

/* Tables of a comparison's rows, each with its samples: those that failed, or all the others. */
void html_failed_metrics(GString *out, const RunPage *page);
void html_other_metrics(GString *out, const RunPage *page);

/* For each total that rose, its parts that moved (parts.h). */
void html_moved_parts(GString *out, const RunPage *page);
