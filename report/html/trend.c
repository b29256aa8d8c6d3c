#include "report/html/trend.h"

#include "report/figures.h"

#include <math.h>

#define RECENT_COMMITS 10

const char *html_change_tone(const Change *change, const Series *series)
{
    if (change->kind == CHANGE_MACHINE)
        return "machine";
    if (series->better == BETTER_UNKNOWN || change_accepted(change, series))
        return "doubt";
    return change_worsens(change, series) ? "worse" : "better";
}

char *html_change_label(const Change *change, const Series *series)
{
    const char *kind =
        change_accepted(change, series) ? "accepted" : change_kind_names[change->kind];
    g_autofree char *size = figure_change(change->change);
    return g_strconcat(kind, " ", *size ? size : "from zero", NULL);
}

static void append_column(GString *out, const Series *series, const char *name, size_t member,
                          double size)
{
    html(out, "\ndata-%s='", name);
    for (guint i = 0; i < series->points->len; i++)
        html_number(out, G_STRUCT_MEMBER(double, series_point(series, i), member) / size);
    html(out, "'");
}

static void append_chart(GString *out, const char *view, const char *title, const char *meaning,
                         bool zoom)
{
    html(out, "<figcaption><b>%s</b><small>%s</small>", title, meaning);
    if (zoom)
        html(out, "<span class='zoom'></span>");
    html(out,
         "</figcaption>\n<div class='chart' data-view='%s' tabindex='0' role='application' "
         "aria-label='%s. Arrow keys move between commits, n and p between changes.'></div>\n",
         view, title);
}

static void append_charts(GString *out, const History *history)
{
    const Series *series = history->series;
    double largest = 0;
    bool paired = false;
    for (guint i = 0; i < series->points->len; i++) {
        largest = fmax(largest, fabs(series_point(series, i)->value));
        paired |= series_point(series, i)->base_commit != NULL;
    }
    g_autofree char *prefix = html_commit_prefix(history->masthead->project_url);
    html(out, "<figure class='card trend' data-commit-url='%s'", prefix ? prefix : "");
    double size = html_unit(out, largest, series->unit);
    append_column(out, series, "value", offsetof(Point, value), size);
    if (paired) {
        append_column(out, series, "chained", offsetof(Point, chained), size);
        append_column(out, series, "change", offsetof(Point, change), 1);
        append_column(out, series, "low", offsetof(Point, low), 1);
        append_column(out, series, "high", offsetof(Point, high), 1);
    }
    html(out, ">\n");
    append_chart(out, "value", "As measured", "moves with the code and with the machine", true);
    if (paired)
        append_chart(out, "chained", "Code alone", "paired changes, chained: the machine cancels",
                     false);
    html(out, "<div class='readout' aria-live='polite'></div>\n"
              "<small class='lesser'>On a chart, ← and → move between commits, n and p between "
              "changes.</small></figure>\n");
}

/* A cell that says which commits. */
static void append_commits(GString *out, const History *history, guint first, guint last)
{
    const Point *point = series_point(history->series, first);
    html(out, "<td>");
    html_commit(out, history->masthead->project_url, point->commit);
    if (last > first) {
        html(out, " to ");
        html_commit(out, history->masthead->project_url,
                    series_point(history->series, last)->commit);
        html(out, "<small>%u commits</small>", last - first + 1);
    } else if (point->subject) {
        html(out, "<small>%s</small>", point->subject);
    }
    html(out, "</td><td class='lesser'>");
    html_time(out, point->time);
    html(out, "</td>");
}

/* The charts take their marks from these rows, and from those of the events. */
static void append_change(GString *out, const History *history, const Change *change)
{
    const Series *series = history->series;
    g_autofree char *label = html_change_label(change, series);
    g_autofree char *before = figure_quantity(change->before, series->unit);
    g_autofree char *after = figure_quantity(change->after, series->unit);
    html(out,
         "<tr class='%s' data-first='%u' data-last='%u' data-mark='%s'>"
         "<td class='name'><span class='badge'>%s</span></td>",
         html_change_tone(change, series), change->index, change->last, label, label);
    append_commits(out, history, change->index, change->last);
    html(out, "<td class='figure lesser'>%s</td><td class='figure'>%s</td></tr>\n", before, after);
}

static void append_changes(GString *out, const History *history)
{
    html(out, "<h2>Changes</h2>\n");
    if (!history->changes->len) {
        html(out, "<p class='card'>No step or drift.</p>\n");
        return;
    }
    html_table_begin(out, "changes", "Change|Commit|~Date|~>Before|>After");
    for (guint i = history->changes->len; i--;)
        append_change(out, history, &g_array_index(history->changes, Change, i));
    html_table_end(out);
}

static void append_events(GString *out, const History *history)
{
    const GArray *events = history->series->events;
    if (!events->len)
        return;
    html(out, "<h2>Machine events</h2>\n");
    html_table_begin(out, "events", "Event|First seen at|~Date");
    for (guint i = events->len; i--;) {
        const MachineEvent *event = &g_array_index(events, MachineEvent, i);
        html(out,
             "<tr class='machine' data-first='%u' data-last='%u' data-mark='%s'>"
             "<td class='name'><b>%s</b> %s → %s</td>",
             event->index, event->index, event->what, event->what, event->from, event->to);
        append_commits(out, history, event->index, event->index);
        html(out, "</tr>\n");
    }
    html_table_end(out);
}

static void append_recent(GString *out, const History *history)
{
    const Series *series = history->series;
    guint count = series->points->len;
    html(out, "<h2>Latest commits</h2>\n");
    html_table_begin(out, "recent", "Commit|~Date|>Value|>Against its base");
    for (guint i = count; i-- && count - i <= RECENT_COMMITS;) {
        const Point *point = series_point(series, i);
        g_autofree char *value = figure_quantity(point->value, series->unit);
        g_autofree char *change = figure_change(point->change);
        html(out, "<tr>");
        append_commits(out, history, i, i);
        html(out, "<td class='figure'>%s</td><td class='figure'>%s<small>%s</small></td></tr>\n",
             value, change, point->accepted ? "accepted" : "");
    }
    html_table_end(out);
}

char *html_trend(const History *history, const char *commits)
{
    const Series *series = history->series;
    g_autofree char *setting = series_setting(series);
    GString *out = html_begin(series->id, history->masthead, "../");
    html(out, "<script defer src='../%s'></script>\n<h1>%s</h1>\n", commits, series->id);
    html(out, "<p class='byline'><span>%s</span>", setting);
    if (series->better != BETTER_UNKNOWN)
        html(out, "<span>%s is better</span>", better_names[series->better]);
    html(out, "</p>\n");
    append_charts(out, history);
    append_changes(out, history);
    append_events(out, history);
    append_recent(out, history);
    return html_end(out);
}
