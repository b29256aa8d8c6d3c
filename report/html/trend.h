/* The pages that chart a metric over the commits. */
#pragma once

#include "report/html/ledger.h"

/* Writes a page for each of a list of History, which are one metric in one unit and project. If
 * they are several, it writes one more that has them all in one chart. */
bool html_write_trends(Site *site, const Ledger *ledger, const GPtrArray *histories,
                       GError **error);

/* What opens a metric's page at a commit. */
#define AT_COMMIT "#commit=%s"

/* A link to the run of a point, if that has a page. `root` is as for html_begin. */
void html_run_link(GString *out, const Site *site, const Point *point, const char *root);
