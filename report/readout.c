#include "report/readout.h"

#include "report/figures.h"
#include "report/table.h"
#include "util/list.h"
#include "util/text.h"

#include <math.h>

/* "yes, at 2.0%; limit 500.0 ms". */
static char *gating_of(const Metric *metric)
{
    g_autofree char *threshold = isnan(metric->absolute_threshold)
                                     ? figure_share(metric->threshold)
                                     : figure_quantity(metric->absolute_threshold, metric->unit);
    g_autofree char *limit = figure_quantity(metric->limit, metric->unit);
    return g_strconcat(!metric->gated ? "no"
                       : *threshold   ? "yes, at "
                                      : "yes",
                       metric->gated ? threshold : "", *limit ? "; limit " : "", limit, NULL);
}

static bool is_derived_from(const Metric *derived, const Metric *metric)
{
    ptrdiff_t length = metric_measure(metric) - metric->id;
    return derived && derived->derived && metric_measure(derived) - derived->id == length &&
           strncmp(derived->id, metric->id, length) == 0;
}

/* Moves `*next` past the derived figures that come straight after a metric of their case. */
static char *figures_beside(const GPtrArray *metrics, const Metric *metric, guint *next)
{
    if (metric->source == SOURCE_PHASE)
        return figure_share(metric->share);
    GString *figures = g_string_new(NULL);
    for (const Metric *derived; is_derived_from(derived = list_at(metrics, *next), metric);
         ++*next) {
        g_autofree char *figure = figure_quantity(derived->value[SIDE_HEAD], derived->unit);
        text_add(figures, ", ", "%s", figure);
    }
    return g_string_free(figures, FALSE);
}

void readout_append(GString *out, const GPtrArray *metrics, const GPtrArray *remarks, bool colour)
{
    guint gated = 0, next = 0;
    bool shares = false;
    FOR_EACH (const Metric, metric, metrics) {
        gated += metric->gated;
        shares |= metric->source == SOURCE_PHASE && isfinite(metric->share);
    }
    g_autoptr(Table) table = table_new("lrlll", colour);
    table_add(table, TINT_BOLD,
              (const char *[]){"metric", "value", "better", "gated", shares ? "share" : ""});
    for (const Metric *metric; (metric = list_at(metrics, next++));) {
        g_autofree char *value = figure_quantity(metric->value[SIDE_HEAD], metric->unit);
        g_autofree char *gating = gating_of(metric);
        g_autofree char *figures = figures_beside(metrics, metric, &next);
        table_add(
            table, metric->gated ? TINT_NONE : TINT_DIM,
            (const char *[]){metric->id, value, better_names[metric->better], gating, figures});
    }
    table_render(table, out);
    g_string_append_c(out, '\n');
    FOR_EACH (const char, remark, remarks)
        line_append(out, colour ? TINT_YELLOW : TINT_NONE, "%s", remark);
    line_append(out, TINT_NONE, "%u metric%s, of which %u would be gated", metrics->len,
                plural(metrics->len), gated);
}

cJSON *readout_json(const GPtrArray *metrics)
{
    cJSON *document = cJSON_CreateObject();
    cJSON *list = cJSON_AddArrayToObject(document, "metrics");
    FOR_EACH (const Metric, metric, metrics) {
        cJSON *item = json_add_item(list);
        json_add_text(item, "id", metric->id);
        json_add_text(item, "unit", metric->unit);
        json_add_text(item, "better", better_names[metric->better]);
        json_add_number(item, "value", metric->value[SIDE_HEAD]);
        cJSON_AddBoolToObject(item, "gated", metric->gated);
        if (metric->derived)
            cJSON_AddTrueToObject(item, "derived");
        if (metric->timer)
            json_add_text(item, "timer", metric->timer);
        if (metric->source == SOURCE_PHASE)
            json_add_number(item, "share", metric->share);
    }
    return document;
}
