#include "report/figures.h"
#include "report/html/run.h"
#include "report/view.h"
#include "util/list.h"

#include <math.h>

/* How many rows of a table show their samples before anyone asks. */
#define MOST_OPEN_ROWS 3

static const char *tone_of(const Metric *metric)
{
    static const char *const tones[] = {
        [VERDICT_INCONCLUSIVE] = "doubt", [VERDICT_UNCHANGED] = "plain",
        [VERDICT_REGRESSION] = "worse",   [VERDICT_IMPROVEMENT] = "better",
        [VERDICT_ACCEPTED] = "doubt",     [VERDICT_NEW] = "plain",
        [VERDICT_REMOVED] = "worse",
    };
    return metric->gated ? tones[metric->verdict] : "plain";
}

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

/* The interval and the estimate, over the band of changes that are under the threshold. */
static void append_interval(GString *out, const Metric *metric, double reach)
{
    if (!isfinite(metric->change))
        return;
    double edge = position(metric->gated ? -fmax(metric->threshold, 0) : 0, reach);
    html(out,
         "<svg class='interval' viewBox='0 0 120 18' aria-hidden='true'>"
         "<rect x='%.1f' width='%.1f' height='18'/><path class='zero' d='M60 0v18'/>"
         "<path d='M%.1f 9H%.1f'/><circle cx='%.1f' cy='9' r='3'/></svg>",
         edge, 2 * (60 - edge), position(isnan(metric->low) ? -reach : metric->low, reach),
         position(metric->high, reach), position(metric->change, reach));
}

static void append_name(GString *out, const Metric *metric, bool open)
{
    const Samples *samples = &metric->samples;
    if (!samples->first->len) {
        html(out, "%s", metric->id);
        return;
    }
    html(out, "<button aria-expanded='%s'", open ? "true" : "false");
    double size =
        html_unit(out, fmax(metric->value[SIDE_BASE], metric->value[SIDE_HEAD]), metric->unit);
    FOR_EACH_SIDE (side) {
        html(out, " data-%s='", side_names[side]);
        for (guint i = 0; i < samples->values[side]->len; i++)
            html_number(out, g_array_index(samples->values[side], double, i) / size);
        html(out, "'");
    }
    html(out, " data-first='");
    for (guint i = 0; i < samples->first->len; i++)
        g_string_append_c(out, *side_names[g_array_index(samples->first, Side, i)]);
    html(out, "'>%s</button>", metric->id);
}

static void append_row(GString *out, const Row *row, double reach, bool open)
{
    html(out, "<tr class='%s'><td class='name'>", tone_of(row->metric));
    append_name(out, row->metric, open);
    if (*row->remark)
        html(out, "<small>%s</small>", row->remark);
    html(out,
         "</td><td class='figure'>%s</td><td class='figure'>%s</td>"
         "<td class='figure'><b>%s</b><small>%s</small></td><td class='lesser'>",
         row->value[SIDE_BASE], row->value[SIDE_HEAD], row->change, row->interval);
    append_interval(out, row->metric, reach);
    html(out,
         "</td><td class='figure lesser'>%s</td><td class='figure lesser'>%s</td>"
         "<td><span class='badge'>%s</span></td></tr>\n",
         row->spread, row->pairs, row->verdict);
}

static void append_table(GString *out, const char *noun, const GPtrArray *rows)
{
    if (!rows->len)
        return;
    g_autofree char *columns =
        g_strconcat(noun, "|>Base|>Head|>Change|~Interval|~>Spread|~>Pairs|Verdict", NULL);
    html(out, "<h2>%ss</h2>\n", noun);
    html_table_begin(out, "metrics searched", columns);
    double reach = reach_of(rows);
    guint opened = 0;
    FOR_EACH (const Row, row, rows) {
        bool open = !opened || (opened < MOST_OPEN_ROWS && row_notable(row));
        opened += open;
        append_row(out, row, reach, open);
    }
    html_table_end(out);
}

void html_metrics(GString *out, const Comparison *comparison)
{
    g_autoptr(GPtrArray) rows = view_rows(comparison);
    g_autoptr(GPtrArray) kernels = g_ptr_array_new();
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    FOR_EACH (Row, row, rows)
        g_ptr_array_add(row->metric->source == SOURCE_KERNEL ? kernels : others, row);
    append_table(out, "Metric", others);
    append_table(out, "Kernel", kernels);
}
