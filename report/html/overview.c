#include "report/figures.h"
#include "report/html/trend.h"
#include "util/list.h"
#include "util/text.h"

#include <math.h>

/* A sparkline has this many columns, and is this many units high. */
#define SPARK_COLUMNS 64
#define SPARK_HEIGHT 99

/* Its height spans at least this share of the values, so that a quiet series looks flat. */
#define SPARK_LEAST_SPAN 0.1

typedef struct {
    GString *row;
    const char *tone; /* of the change that it shows; "plain" for none */
    int rank;         /* 2 if the code moved it, 1 if only the machine did */
    gint64 time;
    guint commits_ago;
    double size;
} Line;

struct Overview {
    GPtrArray *lines;
};

static void line_free(void *line)
{
    g_string_free(((Line *)line)->row, TRUE);
    g_free(line);
}

Overview *overview_new(void)
{
    Overview *overview = g_new(Overview, 1);
    overview->lines = g_ptr_array_new_with_free_func(line_free);
    return overview;
}

void overview_free(Overview *overview)
{
    g_ptr_array_unref(overview->lines);
    g_free(overview);
}

/* The code's latest change, else the machine's, else NULL. */
static const Change *latest_change(const GArray *changes)
{
    const Change *latest = NULL;
    for (guint i = 0; i < changes->len; i++) {
        const Change *change = &g_array_index(changes, Change, i);
        if (!latest || latest->kind == CHANGE_MACHINE || change->kind != CHANGE_MACHINE)
            latest = change;
    }
    return latest;
}

static void append_sparkline(GString *out, const Series *series, const Change *change)
{
    guint count = series->points->len, columns = MIN(count, SPARK_COLUMNS);
    double sums[SPARK_COLUMNS] = {0}, counts[SPARK_COLUMNS] = {0}, low = INFINITY, high = -INFINITY;
    for (guint64 i = 0; i < count; i++) {
        sums[i * columns / count] += series_point(series, i)->value;
        counts[i * columns / count]++;
    }
    for (guint x = 0; x < columns; x++) {
        low = fmin(low, sums[x] / counts[x]);
        high = fmax(high, sums[x] / counts[x]);
    }
    double span = fmax(fmax(high - low, fabs(high) * SPARK_LEAST_SPAN), DBL_MIN);
    int heights[SPARK_COLUMNS] = {0};
    html(out,
         "<svg class='spark' viewBox='0 0 %u %d' preserveAspectRatio='none' "
         "aria-hidden='true'><path d='M",
         MAX(columns, 2) - 1, SPARK_HEIGHT);
    for (guint x = 0; x < columns; x++) {
        heights[x] = lround(SPARK_HEIGHT * (0.5 - (sums[x] / counts[x] - (low + high) / 2) / span));
        g_string_append_printf(out, "%u %d ", x, heights[x]);
    }
    html(out, "%s'/>", columns == 1 ? "h1" : "");
    if (change && count) {
        guint x = (guint64)change->last * columns / count;
        html(out, "<path class='mark' d='M%u %dh0'/>", x, heights[x]);
    }
    html(out, "</svg>");
}

static void append_change(GString *out, const History *history, const Change *change)
{
    const Point *point = series_point(history->series, change->last);
    g_autofree char *label = html_change_label(change, history->series);
    html(out, "<span class='badge'>%s</span><small>%s ", label,
         change->last > change->index ? "up to" : "at");
    html_commit(out, history->masthead->project_url, point->commit);
    html(out, " ");
    html_time(out, point->time);
    html(out, "</small>");
}

void overview_add(Overview *overview, const History *history, const char *page)
{
    const Series *series = history->series;
    const Change *change = latest_change(history->changes);
    guint last = series->points->len - 1;
    Line *line = g_new(Line, 1);
    *line = (Line){g_string_new(NULL), "plain"};
    if (change)
        *line = (Line){line->row,
                       html_change_tone(change, series),
                       change->kind == CHANGE_MACHINE ? 1 : 2,
                       series_point(series, change->last)->time,
                       last - change->last,
                       isnan(change->change) ? INFINITY : fabs(change->change)};
    g_ptr_array_add(overview->lines, line);

    g_autofree char *setting = series_setting(series);
    g_autofree char *value = figure_quantity(series_point(series, last)->value, series->unit);
    html(line->row,
         "<tr class='%s'><td class='name'><a href='%s'>%s</a> <small>%s</small></td><td>",
         line->tone, page, series->id, setting);
    append_sparkline(line->row, series, change);
    html(line->row,
         "</td><td class='figure lesser'>%s<small>%u commit%s</small></td><td class='figure'>",
         value, last + 1, plural(last + 1));
    if (change)
        append_change(line->row, history, change);
    else
        html(line->row, "<small>steady</small>");
    html(line->row, "</td></tr>\n");
}

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static int by_recent_change(const void *left, const void *right)
{
    const Line *a = *(Line *const *)left, *b = *(Line *const *)right;
    if (a->rank != b->rank)
        return ORDER(b->rank, a->rank);
    if (a->time != b->time)
        return ORDER(b->time, a->time);
    if (a->commits_ago != b->commits_ago)
        return ORDER(a->commits_ago, b->commits_ago);
    return ORDER(b->size, a->size);
}

static void append_tiles(GString *out, const GPtrArray *lines)
{
    static const struct {
        const char *tone, *text;
    } tiles[] = {{"worse", "worse at the last change"},
                 {"doubt", "accepted, or of no direction"},
                 {"better", "better at the last change"},
                 {"machine", "moved only by the machine"},
                 {"plain", "steady"}};
    html(out, "<div class='tiles'>");
    for (size_t i = 0; i < G_N_ELEMENTS(tiles); i++) {
        guint count = 0;
        FOR_EACH (const Line, line, lines)
            count += g_str_equal(line->tone, tiles[i].tone);
        if (count)
            html(out, "<p class='card %s'><b>%u</b> %s</p>", tiles[i].tone, count, tiles[i].text);
    }
    html(out, "</div>\n");
}

char *overview_page(Overview *overview, const Masthead *masthead)
{
    GString *out = html_begin(masthead->project, masthead, "");
    html(out, "<h1>Metrics</h1>\n");
    if (!overview->lines->len) {
        html(out, "<p class='byline'>No history yet. It comes from runs on a branch, "
                  "not on a pull request, and from imports.</p>\n");
        return html_end(out);
    }
    html(out, "<p class='byline'>%u series, the most recently changed first</p>\n",
         overview->lines->len);
    append_tiles(out, overview->lines);
    html_search(out, "Search metrics and machines");
    html_table_begin(out, "list overview searched", "Metric|History|~>Latest|>Last change");
    g_ptr_array_sort(overview->lines, by_recent_change); /* stable, so ties stay in name order */
    FOR_EACH (const Line, line, overview->lines)
        g_string_append(out, line->row->str);
    html_table_end(out);
    return html_end(out);
}
