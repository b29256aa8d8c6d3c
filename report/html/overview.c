#include "report/html/overview.h"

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

/* In the order of the page. */
typedef enum {
    GROUP_WORSE,
    GROUP_JUMPED,
    GROUP_UNJUDGED,
    GROUP_FIXED,
    GROUP_BETTER,
    GROUP_MACHINE,
    GROUP_STEADY,
    GROUP_RETIRED,
    GROUP_COUNT,
} Group;

static const struct {
    Tone tone;
    const char *text;
} groups[] = {
    [GROUP_WORSE] = {TONE_WORSE, "still worse"},
    [GROUP_JUMPED] = {TONE_DOUBT, JUMPED},
    [GROUP_UNJUDGED] = {TONE_DOUBT, "accepted, or of no direction"},
    [GROUP_FIXED] = {TONE_PLAIN, "fixed"},
    [GROUP_BETTER] = {TONE_BETTER, "better"},
    [GROUP_MACHINE] = {TONE_MACHINE, "moved only by the machine"},
    [GROUP_STEADY] = {TONE_PLAIN, "steady"},
    [GROUP_RETIRED] = {TONE_PLAIN, NO_LONGER_MEASURED},
};

typedef struct {
    GString *row;
    Group group;
    gint64 position; /* of the change that it shows */
    double size;
} Line;

static void line_free(void *line)
{
    g_string_free(((Line *)line)->row, TRUE);
    g_free(line);
}

Overview *overview_new(void)
{
    return g_ptr_array_new_with_free_func(line_free);
}

static Group group_of(const Series *series, const Change *change)
{
    static const Group of_code[] = {
        [OUTCOME_WORSE] = GROUP_WORSE,    [OUTCOME_ACCEPTED] = GROUP_UNJUDGED,
        [OUTCOME_MOVED] = GROUP_UNJUDGED, [OUTCOME_FIXED] = GROUP_FIXED,
        [OUTCOME_BETTER] = GROUP_BETTER,  [OUTCOME_UNCONFIRMED] = GROUP_JUMPED,
    };
    if (series->retired)
        return GROUP_RETIRED;
    if (!change)
        return GROUP_STEADY;
    return change->kind == CHANGE_MACHINE ? GROUP_MACHINE : of_code[change->outcome];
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

static void append_balance(GString *out, const Site *site, const Series *series, Balance balance)
{
    const Change *change = balance.change;
    const Point *point = series_point(series, change->index);
    g_autofree char *label = change_label(series, change);
    g_autofree char *total = change_standing(series, change, balance.remaining);
    g_autofree char *remark = change_caveats(series, change);
    html(out, "<span class='badge'>%s</span> <small class='found'>%s %s ",
         balance.standing ? total : label, balance.standing ? label : "",
         change->last > change->index ? "from" : "at");
    html_commit(out, site_project_url(site, series), point->commit);
    html(out, " ");
    html_time(out, point->time);
    html_run_link(out, site, point, "");
    if (balance.standing > 1)
        html(out, ", and %u more", balance.standing - 1);
    html(out, "</small>");
    if (*remark)
        html(out, "<small>%s</small>", remark);
}

/* A search finds a metric by the commit of any of its changes, shown or not. */
static void append_commits(GString *out, const History *history)
{
    FOR_EACH_VALUE (const Change, change, history->changes) {
        const Point *point = series_point(&history->series, change->index);
        html(out, "%s %s ", point->commit, point->subject ? point->subject : "");
    }
}

void overview_add(Overview *overview, Site *site, const History *history)
{
    const Series *series = &history->series;
    Balance balance = history_balance(history);
    const Change *change = balance.change;
    guint count = series->points->len;
    Line *line = g_new(Line, 1);
    *line = (Line){g_string_new(NULL), group_of(series, change)};
    if (change) {
        line->position = series_point(series, change->last)->position;
        line->size = isnan(change->change) ? INFINITY : fabs(change->change);
    }
    g_ptr_array_add(overview, line);

    g_autofree char *setting = series_setting(series);
    g_autofree char *value = figure_quantity(series_point(series, count - 1)->value, series->unit);
    bool shown = change && !series->retired;
    html(line->row, "<tr class='%s'><td class='name' data-search='",
         tone_names[shown ? change_tone(series, change) : TONE_PLAIN]);
    append_commits(line->row, history);
    html(line->row, "'><a href='%s' title='%s'>%s</a> <small>%s</small></td><td>",
         site_series_page(site, series), series->id, series->id, setting);
    append_sparkline(line->row, series, change);
    html(line->row,
         "</td><td class='figure lesser'>%s<small>%u commit%s</small></td><td class='balance'>",
         value, count, plural(count));
    if (shown)
        append_balance(line->row, site, series, balance);
    else
        html(line->row, "<small class='found'>%s</small>", groups[line->group].text);
    html(line->row, "</td></tr>\n");
}

static int by_concern(const void *left, const void *right)
{
    const Line *a = *(Line *const *)left, *b = *(Line *const *)right;
    if (a->group != b->group)
        return ORDER(a->group, b->group);
    if (a->position != b->position)
        return ORDER(b->position, a->position);
    return ORDER(b->size, a->size);
}

static void append_tiles(GString *out, const GPtrArray *lines)
{
    guint counts[GROUP_COUNT] = {0};
    FOR_EACH (const Line, line, lines)
        counts[line->group]++;
    html(out, "<div class='tiles'>");
    for (Group group = 0; group < GROUP_COUNT; group++) {
        if (counts[group])
            html(out, "<p class='card %s'><b>%u</b> %s</p>", tone_names[groups[group].tone],
                 counts[group], groups[group].text);
    }
    html(out, "</div>\n");
}

char *overview_page(Overview *overview, const Masthead *masthead)
{
    GString *out = html_begin(masthead->title, masthead, "");
    html(out, "<h1>Metrics</h1>\n");
    if (!overview->len) {
        html(out, "<p class='byline'>No history yet. It comes from runs on a branch, "
                  "not on a pull request, and from imports.</p>\n");
        return html_end(out);
    }
    html(out, "<p class='byline'>%u series, in these groups, the most recently changed first</p>\n",
         overview->len);
    append_tiles(out, overview);
    html_search(out, "Search metrics, machines, changes and commits");
    html_table_begin(out, "list overview searched", "Metric|History|~>Latest|>Now");
    g_ptr_array_sort(overview, by_concern); /* stable, so ties stay in name order */
    FOR_EACH (const Line, line, overview)
        g_string_append(out, line->row->str);
    html_table_end(out);
    html_glossary(out);
    return html_end(out);
}
