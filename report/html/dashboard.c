#include "report/html/dashboard.h"

#include "report/html/folder.h"
#include "report/html/run.h"
#include "report/html/trend.h"
#include "report/view.h"
#include "util/list.h"
#include "util/text.h"

#define SIGNED_COMMENT "/* " SITE_SIGNATURE " */\n"

struct Dashboard {
    SiteFolder folder;
    const Masthead *masthead;
    Overview *overview;
    GString *run_rows;
    guint runs, runs_without_page;
};

static bool write_source(Dashboard *dashboard, const char *name, const char *source, GError **error)
{
    g_autofree char *text = g_strconcat(SIGNED_COMMENT, source, NULL);
    return site_folder_write(&dashboard->folder, name, text, error);
}

Dashboard *dashboard_open(const char *path, const Masthead *masthead, GError **error)
{
    g_autoptr(Dashboard) dashboard = g_new0(Dashboard, 1);
    site_folder_init(&dashboard->folder, path);
    dashboard->masthead = masthead;
    dashboard->overview = overview_new();
    dashboard->run_rows = g_string_new(NULL);

    /* Someone else's site is refused before anything is added to it. */
    static const char *const fixed_names[] = {"index.html", "runs.html", "page.css", "page.js",
                                              NULL};
    FOR_EACH_TEXT (name, fixed_names) {
        if (!site_folder_check(&dashboard->folder, name, error))
            return NULL;
    }
    if (!write_source(dashboard, "page.css", asset_page_css, error) ||
        !write_source(dashboard, "page.js", asset_page_js, error))
        return NULL;
    return g_steal_pointer(&dashboard);
}

void dashboard_free(Dashboard *dashboard)
{
    site_folder_clear(&dashboard->folder);
    overview_free(dashboard->overview);
    g_string_free(dashboard->run_rows, TRUE);
    g_free(dashboard);
}

size_t dashboard_size(const Dashboard *dashboard)
{
    return dashboard->folder.size;
}

static char *run_page_name(const char *id)
{
    return site_file_name("runs", "", id, "html");
}

static void append_tally(GString *out, const char *tone, gint64 count, const char *word)
{
    if (count)
        html(out, "<b class='%s'>%" G_GINT64_FORMAT " %s</b> ", tone, count, word);
}

static void append_run_row(GString *out, const RunSummary *run, const char *page)
{
    const char *title = run->subject ? run->subject : run->head ? run->head : run->id;
    html(out, "<tr><td class='name'>");
    if (page)
        html(out, "<a href='%s'>%s</a>", page, title);
    else
        html(out, "%s", title);
    html(out, " <small>");
    if (run->subject && run->head)
        html(out, "<code>%.8s</code> ", run->head);
    html(out, "%s</small></td><td class='found lesser'>%s", run->note ? run->note : "",
         run->branch ? run->branch : "");
    if (run->pull_request)
        html(out, " #%" G_GINT64_FORMAT, run->pull_request);
    html(out, " <small>%s</small></td><td class='lesser'>", run->machine ? run->machine : "");
    html_time(out, run->time);
    html(out, "</td><td class='figure'><span class='badge %s'>%s</span><small class='found'>",
         html_run_tone(run->verdict), run_verdict_names[run->verdict]);
    append_tally(out, "worse", run->regressions, "worse");
    append_tally(out, "doubt", run->accepted, "accepted");
    append_tally(out, "better", run->improvements, "better");
    html(out, "%s</small></td></tr>\n", run->kind == KIND_RUN ? "" : run_kind_names[run->kind]);
}

bool dashboard_add_run(Dashboard *dashboard, const RunSummary *run, const Result *result,
                       GError **error)
{
    g_autofree char *name = result ? run_page_name(run->id) : NULL;
    append_run_row(dashboard->run_rows, run, name);
    dashboard->runs++;
    dashboard->runs_without_page += !result;
    if (!result)
        return true;
    g_autofree char *headline = view_headline(result);
    GString *out = html_begin(headline, dashboard->masthead, "../");
    html_run(out, result);
    g_autofree char *page = html_end(out);
    return site_folder_write(&dashboard->folder, name, page, error);
}

/* Named by content, so that a cached page can never be paired with another build's commits. */
static char *commits_name(const Series *series)
{
    g_autoptr(GString) identity = g_string_new(NULL);
    for (guint i = 0; i < series->points->len; i++) {
        const Point *point = series_point(series, i);
        g_string_append(identity, point->commit);
        g_string_append_c(g_string_append(identity, point->run ? point->run : ""), '\n');
    }
    return site_file_name("commits", "", identity->str, "js");
}

static bool write_commits(Dashboard *dashboard, const Series *series, const char *name,
                          GError **error)
{
    g_autoptr(cJSON) commits = cJSON_CreateArray();
    for (guint i = 0; i < series->points->len; i++) {
        const Point *point = series_point(series, i);
        g_autofree char *page = point->run ? run_page_name(point->run) : NULL;
        cJSON *commit = cJSON_CreateArray();
        cJSON_AddItemToArray(commit, json_text(point->commit));
        cJSON_AddItemToArray(commit, json_time(point->time));
        cJSON_AddItemToArray(commit, json_text(point->subject));
        if (page && site_folder_has(&dashboard->folder, page))
            cJSON_AddItemToArray(commit, json_text(page));
        cJSON_AddItemToArray(commits, commit);
    }
    g_autofree char *json = cJSON_PrintUnformatted(commits);
    g_autofree char *source = g_strconcat("window.commits = ", json, ";\n", NULL);
    return write_source(dashboard, name, source, error);
}

bool dashboard_add_series(Dashboard *dashboard, const Series *series, const GArray *changes,
                          GError **error)
{
    g_autofree char *commits = commits_name(series);
    if (!site_folder_has(&dashboard->folder, commits) &&
        !write_commits(dashboard, series, commits, error))
        return false;

    History history = {series, changes, dashboard->masthead};
    g_autofree char *identity = g_strjoin("\n", series->id, series->unit, series->machine,
                                          series->timer, series->gate, NULL);
    g_autofree char *name = site_file_name("metrics", series->id, identity, "html");
    g_autofree char *page = html_trend(&history, commits);
    overview_add(dashboard->overview, &history, name);
    return site_folder_write(&dashboard->folder, name, page, error);
}

static char *runs_page(const Dashboard *dashboard)
{
    GString *out = html_begin("Runs", dashboard->masthead, "");
    html(out, "<h1>Runs</h1>\n<p class='byline'>%u run%s, the newest first", dashboard->runs,
         plural(dashboard->runs));
    if (dashboard->runs_without_page)
        html(out, ". There was no room for pages of the oldest %u", dashboard->runs_without_page);
    html(out, "</p>\n");
    if (dashboard->runs) {
        html_search(out, "Search commits, notes and verdicts");
        html_table_begin(out, "list runs searched", "Head|~Where|~Date|>Verdict");
        g_string_append(out, dashboard->run_rows->str);
        html_table_end(out);
    }
    return html_end(out);
}

bool dashboard_finish(Dashboard *dashboard, GError **error)
{
    SiteFolder *folder = &dashboard->folder;
    g_autofree char *index = overview_page(dashboard->overview, dashboard->masthead);
    g_autofree char *runs = runs_page(dashboard);
    return site_folder_write(folder, "index.html", index, error) &&
           site_folder_write(folder, "runs.html", runs, error) &&
           site_folder_sweep(folder, "{metrics,runs,commits}", error);
}
