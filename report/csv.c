#include "report/csv.h"

#include "util/list.h"
#include "util/text.h"

#include <math.h>

void csv_add_text(GString *out, const char *text)
{
    g_autoptr(GString) cell = g_string_new(NULL);
    g_autofree char *line = text_inert(text ? text : "");
    const char *start = line + strspn(line, " ");
    if (*start && strchr("=+-@", *start))
        g_string_append_c(cell, '\'');
    g_string_append(cell, line);
    g_string_replace(cell, "\"", "\"\"", 0);
    const char *quote = strpbrk(line, ",;\"") ? "\"" : "";
    g_string_append_printf(out, "%s%s%s,", quote, cell->str, quote);
}

void csv_add_number(GString *out, double number)
{
    if (isfinite(number))
        g_string_append_printf(out, "%.15g", number);
    g_string_append_c(out, ',');
}

void csv_end_line(GString *out)
{
    out->str[out->len - 1] = '\n';
}

static void add_metric(GString *out, const Comparison *comparison, const char *machine,
                       const Metric *metric)
{
    csv_add_text(out, metric->id);
    csv_add_text(out, metric->unit);
    csv_add_text(out, better_names[metric->better]);
    csv_add_text(out, metric->gated ? "true" : "false");
    FOR_EACH_SIDE (side)
        csv_add_number(out, metric->value[side]);
    csv_add_number(out, metric->change);
    csv_add_number(out, metric->low);
    csv_add_number(out, metric->high);
    FOR_EACH_SIDE (side)
        csv_add_number(out, metric->spread[side]);
    csv_add_number(out, (double)metric->pairs);
    csv_add_text(out, verdict_names[metric->verdict]);
    csv_add_text(out, metric->note);
    csv_add_text(out, machine);
    FOR_EACH_SIDE (side) {
        const Revision *revision = &comparison->sides[side];
        csv_add_text(out, revision->label ? revision->label : revision->commit);
    }
    csv_end_line(out);
}

char *report_csv(const Result *result)
{
    GString *out = g_string_new("id,unit,better,gated,base,head,change,low,high,base_spread,"
                                "head_spread,pairs,verdict,note,machine,base_revision,"
                                "head_revision\n");
    FOR_EACH (const Comparison, comparison, result->comparisons) {
        g_autofree char *machine = hardware_class(&comparison->hardware);
        FOR_EACH (const Metric, metric, comparison->metrics)
            add_metric(out, comparison, machine, metric);
    }
    return g_string_free(out, FALSE);
}
