/* The dashboard: a folder of static pages.
 *
 *     index.html, runs.html   every series, and every run
 *     compare.html            any two commits, side by side
 *     metrics/, runs/         a page for each
 *     machines/               a page for each metric that has several series
 *     commits/                scripts with the commits along a chart, and with their values
 *
 * Pages link only to pages that exist. So announce every series, then add the runs, then the series
 * in the same order. Pages are written as they are added. */
#pragma once

#include "gate/history/history.h"
#include "report/html/markup.h"

typedef struct Dashboard Dashboard;

/* What the masthead points to must outlive the dashboard. */
Dashboard *dashboard_open(const char *path, const Masthead *masthead, GError **error);
void dashboard_free(Dashboard *dashboard);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Dashboard, dashboard_free)

void dashboard_announce_series(Dashboard *dashboard, const Series *series);

/* Newest first. `project` is the run's as its series have it, and may be NULL. */
void dashboard_list_run(Dashboard *dashboard, const Result *result, const char *project,
                        bool has_page);

/* `parts` are the ids by which points know the run: its shards', or else its own. */
bool dashboard_write_run(Dashboard *dashboard, const Result *result, const char *project,
                         char *const *parts, GError **error);

/* Takes the history. Those of one id must come together. */
bool dashboard_add_series(Dashboard *dashboard, History *history, GError **error);

/* The bytes written so far. */
size_t dashboard_size(const Dashboard *dashboard);

/* Writes the pages that list the others, and removes the pages of earlier builds that this one did
 * not write. */
bool dashboard_finish(Dashboard *dashboard, GError **error);
