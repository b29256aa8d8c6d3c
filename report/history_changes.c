#include "report/history_changes.h"

#include "report/figures.h"
#include "report/history.h"
#include "util/timestamp.h"

Table *changes_table_new(bool colour)
{
    Table *table = table_new("llrlllll", colour);
    table_add(
        table, TINT_DIM,
        (const char *[]){"metric", "kind", "change", "", "level", "commit", "date", "machine"});
    return table;
}

static const char *direction(const Series *series, const Change *change)
{
    if (series->better == BETTER_UNKNOWN)
        return "";
    if (!change_worsens(change, series))
        return "better";
    return change_accepted(change, series) ? "accepted" : "worse";
}

static Tint tint_of(const Series *series, const Change *change)
{
    if (change->kind == CHANGE_MACHINE || series->better == BETTER_UNKNOWN)
        return TINT_YELLOW;
    if (!change_worsens(change, series))
        return TINT_GREEN;
    return change_accepted(change, series) ? TINT_NONE : TINT_RED;
}

static char *remark_of(const Series *series, const Change *change)
{
    const Point *point = series_point(series, change->index);
    g_autofree char *last = history_commit(series, change->last);
    GString *out = g_string_new(NULL);
    if (change->last > change->index)
        g_string_printf(out, "over %u commits, up to %s", change->last - change->index + 1, last);
    else if (change->kind == CHANGE_STEP && point->subject)
        g_string_assign(out, point->subject);
    if (change->kind == CHANGE_STEP && point->run && !point->linked)
        g_string_append_printf(out, " (or anything since %.*s, the machine too: no run links them)",
                               SHORT_COMMIT, point[-1].commit);
    g_autofree char *events = history_events(series, change->index, change->last);
    if (events)
        g_string_append_printf(out, "%s%s", out->len ? "; " : "", events);
    return g_string_free(out, FALSE);
}

void changes_table_add(Table *table, const Series *series, const Change *change)
{
    const Point *point = series_point(series, change->index);
    g_autofree char *before = figure_quantity(change->before, series->unit);
    g_autofree char *after = figure_quantity(change->after, series->unit);
    char *cells[] = {
        g_strdup(series->id),
        g_strdup(change_kind_names[change->kind]),
        figure_change(change->change),
        g_strdup(direction(series, change)),
        g_strconcat(before, " → ", after, NULL),
        history_commit(series, change->index),
        timestamp_format(point->time, TIMESTAMP_DAY),
        series_setting(series),
        NULL,
    };
    table_take(table, tint_of(series, change), cells);
    g_autofree char *remark = remark_of(series, change);
    if (*remark)
        table_add_remark(table, remark);
}

cJSON *change_json(const Series *series, const Change *change)
{
    const Point *point = series_point(series, change->index);
    g_autofree char *events = history_events(series, change->index, change->last);
    cJSON *object = history_identity(series);
    cJSON_AddItemToObjectCS(object, "kind", json_text(change_kind_names[change->kind]));
    cJSON_AddItemToObjectCS(object, "commit", json_text(point->commit));
    cJSON_AddItemToObjectCS(object, "time", json_time(point->time));
    cJSON_AddItemToObjectCS(object, "previous_commit", json_text(point[-1].commit));
    cJSON_AddItemToObjectCS(object, "last_commit",
                            json_text(series_point(series, change->last)->commit));
    cJSON_AddItemToObjectCS(object, "change", json_number(change->change));
    cJSON_AddItemToObjectCS(object, "before", json_number(change->before));
    cJSON_AddItemToObjectCS(object, "after", json_number(change->after));
    cJSON_AddBoolToObject(object, "fails", change_fails(change, series));
    cJSON_AddItemToObjectCS(object, "events", json_text(events));
    return object;
}
