/* The dashboard: a folder of static pages.
 *
 *     index.html, runs.html   every series, and every run
 *     metrics/, runs/         a page for each
 *     commits/                the commits along a chart, shared by the series that have the same
 *
 * Pages are written as they are added, so that only a line of each stays in memory. Add the runs
 * first: a series links to the run pages that exist by then. */
#pragma once

#include "gate/history/change_points.h"
#include "gate/model/summary.h"
#include "report/html/markup.h"

typedef struct Dashboard Dashboard;

/* What the masthead points to must outlive the dashboard. */
Dashboard *dashboard_open(const char *path, const Masthead *masthead, GError **error);
void dashboard_free(Dashboard *dashboard);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Dashboard, dashboard_free)

/* Newest first. Without a result, the run is listed and has no page. */
bool dashboard_add_run(Dashboard *dashboard, const RunSummary *run, const Result *result,
                       GError **error);

bool dashboard_add_series(Dashboard *dashboard, const Series *series, const GArray *changes,
                          GError **error);

/* The bytes written so far. */
size_t dashboard_size(const Dashboard *dashboard);

/* Writes the two lists, and removes the pages of earlier builds that this one did not write. */
bool dashboard_finish(Dashboard *dashboard, GError **error);
