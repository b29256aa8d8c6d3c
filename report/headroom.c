#include "report/headroom.h"

#include "gate/model/unit.h"
#include "report/figures.h"
#include "report/table.h"

#include <math.h>

static const struct {
    const char *key, *name, *amount, *rate;
} limits[] = {
    [LIMIT_GIVEN] = {"floor", "the given floor"},
    [LIMIT_BANDWIDTH] = {"bandwidth", "memory bandwidth", UNIT_BYTES, UNIT_BYTES "/s"},
    [LIMIT_COMPUTE] = {"compute", "compute", "FLOP", "FLOP/s"},
    [LIMIT_COUNT] = {NULL},
};

static void add_floor(Table *table, const HeadroomReport *report, Limit limit)
{
    g_autofree char *floor = figure_quantity(report->workload.floors[limit], UNIT_SECONDS);
    g_autofree char *why = NULL;
    if (limit != LIMIT_GIVEN) {
        g_autofree char *amount = figure_quantity(report->amounts[limit], limits[limit].amount);
        g_autofree char *rate = figure_quantity(report->rates[limit], limits[limit].rate);
        why = g_strdup_printf("%s: %s at %s, %s", limits[limit].name, amount, rate,
                              report->origins[limit]);
    }
    table_add(table, TINT_NONE, (const char *[]){"floor", floor, why ? why : "given"});
}

static void append_inputs(GString *out, const HeadroomReport *report)
{
    g_autoptr(Table) table = table_new("lrl", false);
    g_autofree char *part = figure_quantity(report->workload.part, UNIT_SECONDS);
    g_autofree char *share = figure_share(report->workload.share);
    g_autofree char *about = g_strdup_printf("%s of %s", share, report->whole);
    table_add(table, TINT_NONE,
              (const char *[]){report->metric ? report->metric : "part", part, about});
    for (Limit limit = 0; limit < LIMIT_COUNT; limit++) {
        if (!isnan(report->workload.floors[limit]))
            add_floor(table, report, limit);
    }
    table_render(table, out);
}

char *headroom_text(const HeadroomReport *report)
{
    Headroom headroom = headroom_bound(&report->workload);
    GString *out = g_string_new(NULL);
    append_inputs(out, report);
    g_string_append_printf(out, "\nAt best %.3g%% of %s can be saved", 100 * headroom.saving,
                           report->whole);
    if (isfinite(headroom.speedup))
        g_string_append_printf(out, ": a speed-up of %.2f×", headroom.speedup);
    g_string_append(out, ".\n");

    if (headroom.binding == LIMIT_COUNT)
        line_append(out, TINT_NONE, "No floor was given, so that is if the part took no time.");
    else if (headroom.binding != LIMIT_GIVEN)
        line_append(out, TINT_NONE, "The limit that binds is %s.", limits[headroom.binding].name);
    if (headroom.floor > report->workload.part)
        line_append(out, TINT_NONE,
                    "The part already beats its floor: its data fits in a cache, it uses faster "
                    "arithmetic, or the figures are wrong.");
    else if (headroom.saving < WORTHWHILE_SAVING)
        line_append(out, TINT_NONE, "That is a few percent at most: not worth the work.");
    return g_string_free(out, FALSE);
}

cJSON *headroom_json(const HeadroomReport *report)
{
    const Workload *workload = &report->workload;
    Headroom headroom = headroom_bound(workload);
    cJSON *object = cJSON_CreateObject();
    json_add_text(object, "metric", report->metric);
    json_add_number(object, "part", workload->part);
    json_add_number(object, "share", workload->share);
    json_add_number(object, "floor", headroom.floor);
    json_add_number(object, "bandwidth", report->rates[LIMIT_BANDWIDTH]);
    json_add_number(object, "rate", report->rates[LIMIT_COMPUTE]);
    json_add_number(object, "saving", headroom.saving);
    json_add_number(object, "speedup", headroom.speedup);
    json_add_text(object, "binds", limits[headroom.binding].key);
    cJSON_AddBoolToObject(object, "worthwhile", headroom.saving >= WORTHWHILE_SAVING);
    return object;
}
