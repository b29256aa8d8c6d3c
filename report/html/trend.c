#include "report/html/trend.h"

#include "report/figures.h"
#include "report/html/parts.h"
#include "util/list.h"

#include <math.h>

#define RECENT_COMMITS 10
#define MOST_RISES 3 /* whose parts are listed */

void html_run_link(GString *out, const Site *site, const Point *point, const char *root)
{
    const char *page = site_run_page(site, point);
    if (page)
        html(out, " <a href='%s%s'>%srun</a>", root, page,
             point_is_only_base(point) ? "later " : "");
}

static void append_column(GString *out, const Series *series, const char *name, size_t member)
{
    html(out, "\ndata-%s='", name);
    FOR_EACH_VALUE (const Point, point, series->points)
        html_number(out, G_STRUCT_MEMBER(double, point, member));
    html(out, "'");
}

static double largest_value(const Series *series)
{
    double largest = 0;
    FOR_EACH_VALUE (const Point, point, series->points)
        largest = fmax(largest, fabs(point->value));
    return largest;
}

/* Starts a page, up to the middle of its byline. */
static GString *begin_page(const Site *site, const Series *series, const char *commits)
{
    GString *out = html_begin(series->id, site->masthead, "../");
    html(out, "<script defer src='../%s'></script>\n<h1>%s</h1>\n<p class='byline'>", commits,
         series->id);
    if (series->better != BETTER_UNKNOWN)
        html(out, "<span>%s is better</span>", better_names[series->better]);
    return out;
}

/* Ends the byline, and starts the figure, up to the middle of its attributes. */
static void begin_figure(GString *out, const Site *site, const Series *series, double largest)
{
    g_autofree char *prefix = html_commit_prefix(site_project_url(site, series));
    html(out,
         "</p>\n<p class='finding doubt' role='status' hidden></p>\n"
         "<figure class='card trend' data-commit-url='%s'",
         prefix ? prefix : "");
    html_unit(out, largest, series->unit);
}

/* The caller adds a <data> for each line, and closes the chart. */
static void begin_chart(GString *out, const char *view, const char *title, const char *meaning)
{
    html(out,
         "<figcaption><b>%s</b><small>%s</small></figcaption>\n"
         "<div class='chart' data-view='%s' tabindex='0' role='application' "
         "aria-label='%s. Arrow keys move between commits, n and p between changes.'>",
         title, meaning, view, title);
}

static void end_figure(GString *out)
{
    html(out,
         "<div class='readout' aria-live='polite'></div>\n"
         "<small>Click to choose a commit, and drag to zoom. <span class='lesser'>← and → move "
         "between commits, n and p between changes, and Esc lets go.</span></small></figure>\n");
}

static void append_charts(GString *out, const Site *site, const Series *series)
{
    bool paired = series_is_paired(series);
    begin_figure(out, site, series, largest_value(series));
    if (paired) {
        append_column(out, series, "change", offsetof(Point, change));
        append_column(out, series, "low", offsetof(Point, low));
        append_column(out, series, "high", offsetof(Point, high));
    }
    html(out, ">\n");
    begin_chart(out, "value", "As measured", "moves with the code and with the machine");
    html(out, "<data");
    append_column(out, series, "values", offsetof(Point, value));
    html(out, "></data></div>\n");
    if (paired) {
        begin_chart(out, "chained", "Code alone",
                    "paired changes, chained; broken where no run links two commits");
        html(out, "<data data-gaps='");
        for (guint i = 1; i < series->points->len; i++) {
            if (series_point(series, i)->run && !series_point(series, i)->linked)
                html_number(out, i);
        }
        html(out, "'");
        append_column(out, series, "values", offsetof(Point, chained));
        html(out, "></data></div>\n");
    }
    end_figure(out);
}

/* The cells that say which commit, and when. */
static void append_commit(GString *out, const Site *site, const Series *series, guint index)
{
    const Point *point = series_point(series, index);
    html(out, "<td>");
    html_commit(out, site_project_url(site, series), point->commit);
    html_run_link(out, site, point, "../");
    html(out, "<small>%s</small></td><td class='date'>", point->subject ? point->subject : "");
    html_time(out, point->time);
    html(out, "</td>");
}

/* The charts take their marks from these rows, and from those of the events. */
static void append_change(GString *out, const Site *site, const Series *series,
                          const Change *change)
{
    g_autofree char *label = change_label(series, change);
    g_autofree char *remark = change_remark(series, change);
    g_autofree char *before = figure_quantity(change->before, series->unit);
    g_autofree char *after = figure_quantity(change->after, series->unit);
    html(out,
         "<tr class='%s' data-first='%u' data-last='%u' data-mark='%s' data-weight='%.3g' "
         "data-views='value %s'><td class='name'><a class='badge' href='" AT_COMMIT "'>%s</a> "
         "<small>%s</small></td>",
         tone_names[change_tone(series, change)], change->index, change->last, label,
         isnan(change->change) ? 1e9 : fabs(change->change), change->proven ? "chained" : "",
         series_point(series, change->index)->commit, label, remark);
    append_commit(out, site, series, change->index);
    html(out, "<td class='figure'>%s → %s</td></tr>\n", before, after);
}

static void append_changes(GString *out, const Site *site, const History *history)
{
    html(out, "<h2>Changes</h2>\n");
    if (!history->changes->len) {
        html(out, "<p class='card'>No step or drift.</p>\n");
        return;
    }
    html_table_begin(out, "stacked changes", "Change|Commit|Date|>Level");
    for (guint i = history->changes->len; i--;)
        append_change(out, site, &history->series, history_change(history, i));
    html_table_end(out);
}

/* For the latest changes in which a time rose, unless that has been taken back. */
static void append_parts(GString *out, const Ledger *ledger, const History *history)
{
    const Series *series = &history->series;
    guint listed = 0;
    for (guint i = history->changes->len; i-- && listed < MOST_RISES;) {
        const Change *change = history_change(history, i);
        if (!g_str_equal(series->unit, UNIT_SECONDS) || change->after <= change->before ||
            change->outcome == OUTCOME_FIXED)
            continue;
        g_autoptr(GArray) parts = ledger_parts(ledger, series, change);
        g_autofree char *title = g_strdup_printf("Parts that moved %s %.8s",
                                                 change->last > change->index ? "from" : "at",
                                                 series_point(series, change->index)->commit);
        html_parts(out, title, parts);
        listed += parts->len > 0;
    }
}

static void append_events(GString *out, const Site *site, const Series *series)
{
    if (!series->events->len)
        return;
    html(out, "<h2>Machine events</h2>\n");
    html_table_begin(out, "stacked events", "Event|First seen at|Date");
    for (guint i = series->events->len; i--;) {
        const MachineEvent *event = &g_array_index(series->events, MachineEvent, i);
        html(out,
             "<tr class='machine' data-first='%u' data-last='%u' data-mark='%s' data-weight='0' "
             "data-views='value'><td class='name'><b>%s</b> %s → %s</td>",
             event->index, event->index, event->what, event->what, event->from, event->to);
        append_commit(out, site, series, event->index);
        html(out, "</tr>\n");
    }
    html_table_end(out);
}

static void append_recent(GString *out, const Site *site, const Series *series)
{
    guint count = series->points->len;
    html(out, "<h2>Latest commits</h2>\n");
    html_table_begin(out, "stacked recent", "Commit|Date|>Value|>Against its base");
    for (guint i = count; i-- && count - i <= RECENT_COMMITS;) {
        const Point *point = series_point(series, i);
        g_autofree char *value = figure_quantity(point->value, series->unit);
        g_autofree char *change = figure_change(point->change);
        html(out, "<tr>");
        append_commit(out, site, series, i);
        html(out, "<td class='figure'>%s</td><td class='figure'>%s<small>%s</small></td></tr>\n",
             value, change, point->accepted ? "accepted" : "");
    }
    html_table_end(out);
}

/* `together` is the page that shows the metric on every machine, or NULL. */
static bool write_page(Site *site, const Ledger *ledger, const History *history,
                       const char *together, GError **error)
{
    const Series *series = &history->series;
    g_autofree char *commits = site_write_commits(site, series->points, error);
    if (!commits)
        return false;
    g_autofree char *setting = series_setting(series);
    GString *out = begin_page(site, series, commits);
    html(out, "<span>%s</span>", setting);
    if (series->retired)
        html(out, "<span class='badge'>" NO_LONGER_MEASURED "</span>");
    if (together)
        html(out, "<a href='../%s'>On every machine</a>", together);
    append_charts(out, site, series);
    append_changes(out, site, history);
    append_parts(out, ledger, history);
    append_events(out, site, series);
    append_recent(out, site, series);
    html_glossary(out);
    g_autofree char *page = html_end(out);
    return site_folder_write(&site->folder, site_series_page(site, series), page, error);
}

/* One point for each commit that any of them has. */
static GArray *all_points(const GPtrArray *histories)
{
    GArray *points = g_array_new(FALSE, FALSE, sizeof(Point));
    FOR_EACH (const History, history, histories)
        g_array_append_vals(points, history->series.points->data, history->series.points->len);
    g_array_sort(points, point_by_position);
    Point *all = (Point *)points->data;
    guint kept = 0;
    for (guint i = 0; i < points->len; i++) {
        if (kept == 0 || all[kept - 1].position != all[i].position)
            all[kept++] = point_commit_only(&all[i]);
    }
    return g_array_set_size(points, kept);
}

static void append_line(GString *out, Site *site, const Series *series, const GArray *points)
{
    g_autofree char *setting = series_setting(series);
    html(out, "<data data-name='%s' data-page='../%s' data-values='", setting,
         site_series_page(site, series));
    for (guint i = 0, own = 0; i < points->len; i++) {
        bool has = own < series->points->len &&
                   series_point(series, own)->position == g_array_index(points, Point, i).position;
        html_number(out, has ? series_point(series, own++)->value : NAN);
    }
    html(out, "'></data>\n");
}

static bool write_together(Site *site, const GPtrArray *histories, const char *name, GError **error)
{
    const Series *first = &((const History *)histories->pdata[0])->series;
    g_autoptr(GArray) points = all_points(histories);
    g_autofree char *commits = site_write_commits(site, points, error);
    if (!commits)
        return false;
    double largest = 0;
    FOR_EACH (const History, history, histories)
        largest = fmax(largest, largest_value(&history->series));
    GString *out = begin_page(site, first, commits);
    begin_figure(out, site, first, largest);
    html(out, ">\n");
    begin_chart(out, "value", "On every machine", "as measured");
    FOR_EACH (const History, history, histories)
        append_line(out, site, &history->series, points);
    html(out, "</div>\n");
    end_figure(out);
    g_autofree char *page = html_end(out);
    return site_folder_write(&site->folder, name, page, error);
}

bool html_write_trends(Site *site, const Ledger *ledger, const GPtrArray *histories, GError **error)
{
    const Series *first = &((const History *)histories->pdata[0])->series;
    g_autofree char *identity = g_strjoin("\n", first->id, first->unit, first->project, NULL);
    g_autofree char *together =
        histories->len > 1 ? site_file_name("machines", first->id, identity, "html") : NULL;
    FOR_EACH (const History, history, histories) {
        if (!write_page(site, ledger, history, together, error))
            return false;
    }
    return !together || write_together(site, histories, together, error);
}
