/* The tables of metrics on a run's page. Each row carries its samples, for plot.js to draw. */
#include "report/html/parts.h"
#include "report/html/run.h"
#include "report/html/trend.h"
#include "report/view.h"
#include "util/list.h"
#include "util/text.h"

#include <math.h>

/* How many rows of a table show their samples before anyone asks. */
#define MOST_OPEN_ROWS 3

/* How far the intervals are drawn to either side of zero: far enough for every gated estimate. */
static double reach_of(const GPtrArray *rows)
{
    double reach = 0.01;
    FOR_EACH (const Row, row, rows) {
        if (row->metric->gated)
            reach = fmax(reach, fmax(fabs(row->metric->change), row->metric->threshold));
    }
    return reach * 1.3;
}

static double position(double change, double reach)
{
    return 60 + 56 * fmax(-1, fmin(1, change / reach));
}

/* A size, or a count that never varied. */
static bool is_exact(const Metric *metric)
{
    return metric->source == SOURCE_ARTIFACT || metric->low == metric->high;
}

/* The interval and the estimate, over the band of changes that are under the threshold. */
static void append_interval(GString *out, const Metric *metric, double reach)
{
    if (!isfinite(metric->change) || is_exact(metric) || metric_is_one_timing(metric))
        return;
    double edge = position(metric->gated ? -fmax(metric->threshold, 0) : 0, reach);
    html(out,
         "<svg class='interval' viewBox='0 0 120 18' aria-hidden='true'>"
         "<rect x='%.1f' width='%.1f' height='18'/><path class='zero' d='M60 0v18'/>"
         "<path d='M%.1f 9H%.1f'/><circle cx='%.1f' cy='9' r='3'/></svg>",
         edge, 2 * (60 - edge), position(isnan(metric->low) ? -reach : metric->low, reach),
         position(metric->high, reach), position(metric->change, reach));
}

static void append_name(GString *out, const Row *row, bool open)
{
    const Metric *metric = row->metric;
    const Samples *samples = &metric->samples;
    if (!samples->first->len) {
        html(out, "<span title='%s' data-search='%s'>%s</span>", metric->id, metric->id, row->name);
        return;
    }
    html(out, "<button aria-expanded='%s'", open ? "true" : "false");
    html_unit(out, fmax(metric->value[SIDE_BASE], metric->value[SIDE_HEAD]), metric->unit);
    FOR_EACH_SIDE (side) {
        html(out, " data-%s='", side_names[side]);
        FOR_EACH_VALUE (const double, value, samples->values[side])
            html_number(out, *value);
        html(out, "'");
    }
    html(out, " data-first='");
    FOR_EACH_VALUE (const Side, first, samples->first)
        g_string_append_c(out, *side_names[*first]);
    html(out, "'><span title='%s' data-search='%s'>%s</span></button>", metric->id, metric->id,
         row->name);
}

static const char *history_page(const RunPage *page, const Metric *metric)
{
    return page->site && page->project
               ? site_metric_page(page->site, page->project, page->result->gate,
                                  &page->comparison->hardware, metric)
               : NULL;
}

static void append_history_link(GString *out, const RunPage *page, const Metric *metric)
{
    const char *head = page->comparison->sides[SIDE_HEAD].commit;
    const char *history = history_page(page, metric);
    if (history && head)
        html(out, " <a class='aside' href='../%s" AT_COMMIT "'>history</a>", history, head);
}

/* The cells after the name. */
static void append_figures(GString *out, const Row *row, double reach)
{
    html(out,
         "</td><td class='figure'>%s</td><td class='figure'>%s</td>"
         "<td class='figure'><b>%s</b><small>%s</small></td><td class='lesser'>",
         row->value[SIDE_BASE], row->value[SIDE_HEAD], row->change,
         metric_is_one_timing(row->metric)       ? "timed once"
         : is_exact(row->metric) && *row->change ? "exact"
                                                 : row->interval);
    append_interval(out, row->metric, reach);
    html(out,
         "</td><td class='figure lesser'>%s</td><td class='figure lesser'>%s</td>"
         "<td><span class='badge'>%s</span></td></tr>\n",
         row->spread, row->pairs, row->verdict);
}

static void append_table(GString *out, const RunPage *page, const char *title,
                         const GPtrArray *rows)
{
    if (!rows->len)
        return;
    html(out, "<h2>%s</h2>\n", title);
    html_table_begin(out, "metrics searched",
                     "Name|>Base|>Head|>Paired change|~Interval|~>Spread|~>Pairs|Verdict");
    double reach = reach_of(rows);
    guint opened = 0;
    FOR_EACH (const Row, row, rows) {
        bool open = !opened || (opened < MOST_OPEN_ROWS && row_notable(row));
        opened += open;
        html(out, "<tr class='%s'><td class='name'>", tone_names[metric_tone(row->metric)]);
        append_name(out, row, open);
        append_history_link(out, page, row->metric);
        if (*row->cause) {
            html(out, "<p class='cause'>");
            html_sentence(out, row->cause);
            html(out, "</p>");
        }
        if (*row->remark)
            html(out, "<small>%s</small>", row->remark);
        append_figures(out, row, reach);
    }
    html_table_end(out);
}

static bool is_time(const Metric *metric)
{
    return !metric->derived && metric_is_time(metric);
}

/* It exists on one side only, or its interval leaves out zero, or it ran more or less often. */
static bool has_moved(const Metric *metric)
{
    return isnan(metric->value[SIDE_BASE]) != isnan(metric->value[SIDE_HEAD]) || metric->low > 0 ||
           metric->high < 0 ||
           parts_launches(metric, SIDE_BASE) != parts_launches(metric, SIDE_HEAD);
}

static void append_parts(GString *out, const RunPage *page, const Row *total)
{
    g_autofree char *prefix = parts_prefix(total->metric->id), *shown = parts_prefix(total->name);
    g_autoptr(GArray) parts = g_array_new(FALSE, FALSE, sizeof(Part));
    FOR_EACH (const Row, row, page->rows) {
        const Metric *metric = row->metric;
        if (!g_str_has_prefix(metric->id, prefix) || !is_time(metric) || !has_moved(metric))
            continue;
        Part part = {metric->id,
                     history_page(page, metric),
                     metric->value[SIDE_BASE],
                     metric->value[SIDE_HEAD],
                     parts_time_added(metric),
                     row->name};
        g_array_append_val(parts, part);
    }
    g_autofree char *title =
        g_strdup_printf("Parts of %.*s that moved", (int)strlen(shown) - 1, shown);
    html_parts(out, title, parts);
}

void html_moved_parts(GString *out, const RunPage *page)
{
    g_autoptr(GHashTable) listed = table_by_text(NULL);
    FOR_EACH (const Row, row, page->rows) {
        const Metric *metric = row->metric;
        bool rose = metric->verdict == VERDICT_REGRESSION || metric->verdict == VERDICT_ACCEPTED;
        if (rose && is_time(metric) && metric->source != SOURCE_KERNEL &&
            g_hash_table_add(listed, parts_prefix(metric->id)))
            append_parts(out, page, row);
    }
}

static bool held_up_run(const RunPage *page, const Metric *metric)
{
    return metric_fails(metric) || (page->result->verdict == RUN_INCONCLUSIVE && metric->gated &&
                                    metric->verdict == VERDICT_INCONCLUSIVE);
}

void html_failed_metrics(GString *out, const RunPage *page)
{
    g_autoptr(GPtrArray) failed = g_ptr_array_new();
    FOR_EACH (Row, row, page->rows) {
        if (held_up_run(page, row->metric))
            g_ptr_array_add(failed, row);
    }
    bool undecided = page->result->verdict == RUN_INCONCLUSIVE;
    append_table(out, page, undecided ? "What could not be decided" : "What failed", failed);
}

void html_other_metrics(GString *out, const RunPage *page)
{
    g_autoptr(GPtrArray) kernels = g_ptr_array_new();
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    guint bare = 0;
    FOR_EACH (Row, row, page->rows) {
        bare += row->metric->pairs > 1 && !row->metric->samples.first->len;
        if (!held_up_run(page, row->metric))
            g_ptr_array_add(row->metric->source == SOURCE_KERNEL ? kernels : others, row);
    }
    if (page->rows->len)
        html(out, "<p class='note'>Base and head are medians. A change is paired: it comes from "
                  "pairs of processes, one of each side, so it can differ from the ratio of "
                  "the medians.</p>\n");
    if (bare)
        html(out,
             "<p class='note'>The samples of %u metric%s were pruned, from the database or to fit "
             "a result file. The figures are as they were.</p>\n",
             bare, plural(bare));
    append_table(out, page, "Metrics", others);
    append_table(out, page, "Kernels", kernels);
}
