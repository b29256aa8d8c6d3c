#include "report/readout.h"

#include "report/figures.h"
#include "report/table.h"
#include "util/list.h"
#include "util/text.h"

#include <math.h>

void readout_apply_rules(Readout *readout, const GateRules *rules)
{
    bool remarked = false;
    FOR_EACH (Reading, reading, readout->readings) {
        g_autofree char *id = reading_id(reading, readout->benchmark);
        reading->better = rules_direction(rules, id, reading->source, reading->better);
        if (rules_gate(rules, id, reading->role == ROLE_TOTAL))
            reading->role = ROLE_TOTAL;
        else if (reading->role == ROLE_TOTAL)
            reading->role = ROLE_SHOWN;
        if (reading->role != ROLE_TOTAL || reading->better != BETTER_UNKNOWN || remarked)
            continue;
        remarked = true;
        g_ptr_array_add(readout->remarks,
                        g_strdup_printf("a gate would refuse %s, since its direction is unknown; "
                                        "name it under `lower_is_better:` or `higher_is_better:`",
                                        id));
    }
}

static double share_of(const Readout *readout, const Reading *reading)
{
    return reading->source == SOURCE_PHASE && readout->total > 0 ? reading->value / readout->total
                                                                 : NAN;
}

/* Moves `*next` past the derived figures that come straight after a reading of their case. */
static char *figures_beside(const Readout *readout, const Reading *reading, guint *next)
{
    if (reading->source == SOURCE_PHASE)
        return figure_share(share_of(readout, reading));
    GString *figures = g_string_new(NULL);
    for (const Reading *derived; (derived = list_at(readout->readings, *next)); ++*next) {
        if (derived->role != ROLE_DERIVED || g_strcmp0(derived->case_name, reading->case_name) != 0)
            break;
        g_autofree char *figure = figure_quantity(derived->value, derived->unit);
        g_string_append_printf(figures, "%s%s", figures->len ? ", " : "", figure);
    }
    return g_string_free(figures, FALSE);
}

char *readout_text(const Readout *readout, bool colour)
{
    g_autoptr(Table) table = table_new("lrlll", colour);
    const char *beside = readout->total > 0 ? "share" : "";
    table_add(table, TINT_BOLD, (const char *[]){"metric", "value", "better", "gated", beside});
    guint gated = 0, next = 0;
    for (const Reading *reading; (reading = list_at(readout->readings, next++));) {
        bool gates = reading->role == ROLE_TOTAL;
        g_autofree char *id = reading_id(reading, readout->benchmark);
        g_autofree char *value = figure_quantity(reading->value, reading->unit);
        g_autofree char *figures = figures_beside(readout, reading, &next);
        table_add(table, gates ? TINT_NONE : TINT_DIM,
                  (const char *[]){id, value, better_names[reading->better], gates ? "yes" : "no",
                                   figures});
        gated += gates;
    }

    GString *text = g_string_new(NULL);
    table_render(table, text);
    g_string_append_c(text, '\n');
    FOR_EACH (const char, remark, readout->remarks)
        line_append(text, colour ? TINT_YELLOW : TINT_NONE, "%s", remark);
    guint count = readout->readings->len;
    line_append(text, TINT_NONE, "%u metric%s, of which %u would be gated", count, plural(count),
                gated);
    return g_string_free(text, FALSE);
}

static cJSON *reading_json(const Readout *readout, const Reading *reading)
{
    g_autofree char *id = reading_id(reading, readout->benchmark);
    cJSON *metric = cJSON_CreateObject();
    json_add_text(metric, "id", id);
    json_add_text(metric, "unit", reading->unit);
    json_add_text(metric, "better", better_names[reading->better]);
    json_add_number(metric, "value", reading->value);
    cJSON_AddItemToObjectCS(metric, "gated", cJSON_CreateBool(reading->role == ROLE_TOTAL));
    if (reading->role == ROLE_DERIVED)
        cJSON_AddItemToObjectCS(metric, "derived", cJSON_CreateTrue());
    if (reading->timer)
        json_add_text(metric, "timer", reading->timer);
    if (reading->source == SOURCE_PHASE)
        json_add_number(metric, "share", share_of(readout, reading));
    return metric;
}

cJSON *readout_json(const Readout *readout)
{
    cJSON *document = cJSON_CreateObject();
    cJSON *metrics = cJSON_AddArrayToObject(document, "metrics");
    FOR_EACH (const Reading, reading, readout->readings)
        cJSON_AddItemToArray(metrics, reading_json(readout, reading));
    cJSON *remarks = cJSON_AddArrayToObject(document, "remarks");
    FOR_EACH (const char, remark, readout->remarks)
        cJSON_AddItemToArray(remarks, json_text(remark));
    return document;
}
