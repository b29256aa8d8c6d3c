#include "report/html/dashboard.h"

#include "report/history_runs.h"
#include "report/html/compare.h"
#include "report/html/overview.h"
#include "report/html/run.h"
#include "report/html/trend.h"
#include "report/view.h"
#include "util/list.h"
#include "util/text.h"

struct Dashboard {
    Site site;
    Overview *overview;
    Comparer *comparer;
    Ledger *ledger;
    GPtrArray *namesakes; /* of History: the series of the latest id, still to be written */
    GString *run_rows;
    guint runs, runs_without_page;
};

Dashboard *dashboard_open(const char *path, const Masthead *masthead, GError **error)
{
    g_autoptr(Dashboard) dashboard = g_new0(Dashboard, 1);
    Site *site = &dashboard->site;
    site_init(site, path, masthead);
    dashboard->overview = overview_new();
    dashboard->comparer = comparer_new();
    dashboard->ledger = ledger_new();
    dashboard->namesakes = g_ptr_array_new_with_free_func((GDestroyNotify)history_free);
    dashboard->run_rows = g_string_new(NULL);

    /* Someone else's site is refused before anything is added to it. */
    static const char *const fixed_names[] = {"index.html", "runs.html", "compare.html",
                                              "page.css",   "page.js",   NULL};
    FOR_EACH_TEXT (name, fixed_names) {
        if (!site_folder_check(&site->folder, name, error))
            return NULL;
    }
    g_autofree char *script =
        g_strconcat(asset_page_js, asset_plot_js, asset_trend_js, asset_compare_js, NULL);
    if (!site_write_source(site, "page.css", asset_page_css, error) ||
        !site_write_source(site, "page.js", script, error))
        return NULL;
    return g_steal_pointer(&dashboard);
}

void dashboard_free(Dashboard *dashboard)
{
    site_clear(&dashboard->site);
    g_ptr_array_unref(dashboard->overview);
    comparer_free(dashboard->comparer);
    ledger_free(dashboard->ledger);
    g_ptr_array_unref(dashboard->namesakes);
    g_string_free(dashboard->run_rows, TRUE);
    g_free(dashboard);
}

size_t dashboard_size(const Dashboard *dashboard)
{
    return dashboard->site.folder.size;
}

void dashboard_announce_series(Dashboard *dashboard, const Series *series)
{
    site_series_page(&dashboard->site, series);
}

static void append_tally(GString *out, const char *tone, gint64 count, const char *word)
{
    if (count)
        html(out, "<b class='%s'>%" G_GINT64_FORMAT " %s</b> ", tone, count, word);
}

static void append_run_row(GString *out, const RunSummary *run, const char *page,
                           bool among_projects)
{
    const char *title = run->subject ? run->subject : run->head ? run->head : run->id;
    html(out, "<tr><td class='name' data-search='%s %s'>", run->head ? run->head : "", run->id);
    if (page)
        html(out, "<a href='%s'>%s</a>", page, title);
    else
        html(out, "%s", title);
    html(out, " <small>");
    if (run->subject && run->head)
        html(out, "<code>%.8s</code> ", run->head);
    html(out, "%s</small></td><td class='found'>%s %s", run->note ? run->note : "",
         among_projects && run->project ? project_title(run->project) : "",
         run->branch ? run->branch : "");
    if (run->pull_request)
        html(out, " #%" G_GINT64_FORMAT, run->pull_request);
    html(out, " <small>%s</small></td><td class='found date'>", run->machine ? run->machine : "");
    html_time(out, run->time);
    html(out, "</td><td class='figure'><span class='badge %s'>%s</span><small class='found'>",
         tone_names[run->tone], run->label);
    append_tally(out, "worse", run->regressions, "worse");
    append_tally(out, "doubt", run->accepted, "accepted");
    append_tally(out, "better", run->improvements, "better");
    html(out, "%s</small></td></tr>\n", run->kind == KIND_RUN ? "" : run_kind_names[run->kind]);
}

void dashboard_list_run(Dashboard *dashboard, const Result *result, const char *project,
                        bool has_page)
{
    g_autoptr(RunSummary) run = run_summary_new(result, project);
    g_autofree char *name = has_page ? site_run_name(result->id) : NULL;
    append_run_row(dashboard->run_rows, run, name, dashboard->site.masthead->project_urls->len > 1);
    dashboard->runs++;
    dashboard->runs_without_page += !has_page;
    ledger_add_run(dashboard->ledger, result);
}

bool dashboard_write_run(Dashboard *dashboard, const Result *result, const char *project,
                         char *const *parts, GError **error)
{
    Site *site = &dashboard->site;
    g_autofree char *headline = view_headline(result);
    GString *out = html_begin(headline, site->masthead, "../");
    html_run(out, &(RunPage){result, site, project});
    g_autofree char *page = html_end(out);
    return site_write_run(site, result->id, parts, page, error);
}

static char *chart_of(const void *history)
{
    const Series *series = &((const History *)history)->series;
    return g_strjoin("\n", series->unit, series->project, NULL);
}

static bool write_namesakes(Dashboard *dashboard, GError **error)
{
    g_autoptr(GPtrArray) charts = list_group(dashboard->namesakes, chart_of);
    FOR_EACH (const GPtrArray, histories, charts) {
        if (!html_write_trends(&dashboard->site, dashboard->ledger, histories, error))
            return false;
    }
    g_ptr_array_set_size(dashboard->namesakes, 0);
    return true;
}

bool dashboard_add_series(Dashboard *dashboard, History *history, GError **error)
{
    overview_add(dashboard->overview, &dashboard->site, history);
    comparer_add(dashboard->comparer, &dashboard->site, history);
    ledger_add_series(dashboard->ledger, &dashboard->site, history);
    const History *earlier = list_at(dashboard->namesakes, 0);
    bool written = !earlier || g_str_equal(earlier->series.id, history->series.id) ||
                   write_namesakes(dashboard, error);
    g_ptr_array_add(dashboard->namesakes, history);
    return written;
}

static char *runs_page(const Dashboard *dashboard)
{
    GString *out = html_begin("Runs", dashboard->site.masthead, "");
    html(out, "<h1>Runs</h1>\n<p class='byline'>%u run%s, the newest first", dashboard->runs,
         plural(dashboard->runs));
    if (dashboard->runs_without_page)
        html(out, ". There was no room for pages of the oldest %u", dashboard->runs_without_page);
    html(out, "</p>\n");
    if (dashboard->runs) {
        html_search(out, "Search titles, #numbers, commits, notes and verdicts");
        html_table_begin(out, "list runs searched", "Head|Where|Date|>Verdict");
        g_string_append(out, dashboard->run_rows->str);
        html_table_end(out);
    }
    return html_end(out);
}

bool dashboard_finish(Dashboard *dashboard, GError **error)
{
    SiteFolder *folder = &dashboard->site.folder;
    g_autofree char *index = overview_page(dashboard->overview, dashboard->site.masthead);
    g_autofree char *runs = runs_page(dashboard);
    return write_namesakes(dashboard, error) &&
           comparer_write(dashboard->comparer, &dashboard->site, error) &&
           site_folder_write(folder, "index.html", index, error) &&
           site_folder_write(folder, "runs.html", runs, error) &&
           site_folder_sweep(folder, "{metrics,machines,runs,commits}", error);
}
