/* What the pages of a dashboard know of each other, so that they link only to pages that exist. */
#pragma once

#include "gate/history/series.h"
#include "report/html/folder.h"
#include "report/html/markup.h"

typedef struct {
    SiteFolder folder;
    const Masthead *masthead;
    GHashTable *series_pages; /* by what tells a series apart, under each id that it has had */
    GHashTable *taken;        /* the names of those pages */
    GHashTable *run_pages;    /* those that are written, by each id that points know a run by */
} Site;

void site_init(Site *site, const char *path, const Masthead *masthead);
void site_clear(Site *site);

/* Writes a script or a style sheet. */
bool site_write_source(Site *site, const char *name, const char *source, GError **error);

/* The name of a series' page, which it is given on the first call. */
const char *site_series_page(Site *site, const Series *series);

/* The page of the series that a metric of a run belongs to, or NULL. */
const char *site_metric_page(const Site *site, const char *project, const char *gate,
                             const Hardware *hardware, const Metric *metric);

char *site_run_name(const char *id);

/* `parts` are the ids by which points know the run. */
bool site_write_run(Site *site, const char *id, char *const *parts, const char *page,
                    GError **error);

/* The page of the run that had the point's commit as head or, failing that, as base. NULL if it has
 * not been written. */
const char *site_run_page(const Site *site, const Point *point);

/* The web page of a series' project; may be NULL or "". */
const char *site_project_url(const Site *site, const Series *series);

/* Writes a script that sets `window.commits` to a list of [id, time, subject, page of the run,
 * whether that run had it only as base], for an array of Point. Gives its name. */
char *site_write_commits(Site *site, const GArray *points, GError **error);
