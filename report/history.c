#include "report/history.h"

#include "report/csv.h"
#include "report/figures.h"
#include "report/sparkline.h"
#include "util/list.h"
#include "util/text.h"
#include "util/timestamp.h"

#include <math.h>

#define SPARKLINE_WIDTH 24
#define LONGEST_SUBJECT 50
#define MOST_EVENTS_SHOWN 3

char *history_commit(const Series *series, guint index)
{
    const char *commit = series_point(series, index)->commit;
    guint other = index > 0 ? index - 1 : MIN(1, series->points->len - 1);
    bool alike =
        other != index && !strncmp(commit, series_point(series, other)->commit, SHORT_COMMIT);
    return alike ? g_strdup(commit) : g_strndup(commit, SHORT_COMMIT);
}

char *history_events(const Series *series, guint first, guint last)
{
    GString *text = g_string_new(NULL);
    FOR_EACH_VALUE (const MachineEvent, event, series->events) {
        if (event->index >= first && event->index <= last)
            text_add(text, "; ", "%s %s → %s", event->what, event->from, event->to);
    }
    return g_string_free(text, text->len == 0);
}

Table *history_table_new(bool colour)
{
    Table *table = table_new("lrrlrlrl", colour);
    table_add(table, TINT_DIM,
              (const char *[]){"metric", "commits", "latest", "as read", "change", "chained",
                               "change", "machine"});
    return table;
}

/* `member` is the offset of `value` or `chained` in a point. */
static char *sparkline_of(const Series *series, size_t member)
{
    g_autofree double *values = g_new(double, series->points->len);
    for (guint i = 0; i < series->points->len; i++)
        values[i] = G_STRUCT_MEMBER(double, series_point(series, i), member);
    return sparkline(values, series->points->len, SPARKLINE_WIDTH);
}

static char *change_between(const double *first, const double *last)
{
    return figure_change(first != last ? relative_change(*first, *last) : NAN);
}

void history_table_add(Table *table, const Series *series)
{
    guint count = series->points->len;
    const Point *first = series_point(series, 0), *last = series_point(series, count - 1);
    bool paired = series_is_paired(series);
    char *cells[] = {
        g_strdup(series->id),
        g_strdup_printf("%u", count),
        figure_quantity(last->value, series->unit),
        sparkline_of(series, offsetof(Point, value)),
        change_between(&first->value, &last->value),
        paired ? sparkline_of(series, offsetof(Point, chained)) : g_strdup(""),
        paired ? change_between(&first->chained, &last->chained) : g_strdup(""),
        series_setting(series),
        NULL,
    };
    table_take(table, TINT_NONE, cells);
    if (series->retired)
        table_add_remark(table, NO_LONGER_MEASURED);

    const GArray *events = series->events;
    for (guint i = events->len - MIN(events->len, MOST_EVENTS_SHOWN); i < events->len; i++) {
        const MachineEvent *event = &g_array_index(events, MachineEvent, i);
        g_autofree char *remark =
            g_strdup_printf("%s %s → %s at %.*s", event->what, event->from, event->to, SHORT_COMMIT,
                            series_point(series, event->index)->commit);
        table_add_remark(table, remark);
    }
}

static char *paired_text(const Point *point)
{
    g_autofree char *change = figure_change(point->change);
    g_autofree char *interval = figure_interval(point->low, point->high);
    return g_strjoin(" ", change, *interval ? interval : NULL, NULL);
}

void history_points_text(GString *out, const Series *series, guint most, bool colour)
{
    guint count = series->points->len, first = count - MIN(count, most);
    g_autofree char *setting = series_setting(series);
    g_string_append_c(out, '\n');
    line_append(out, colour ? TINT_BOLD : TINT_NONE, "%s on %s", series->id, setting);
    g_autoptr(Table) table = table_new("llrrll", colour);
    table_add(table, TINT_DIM,
              (const char *[]){"commit", "date", "as read", "chained", "against base", "subject"});
    bool paired = series_is_paired(series);
    for (guint i = first; i < count; i++) {
        const Point *point = series_point(series, i);
        char *cells[] = {
            history_commit(series, i),
            timestamp_format(point->time, TIMESTAMP_DAY),
            figure_quantity(point->value, series->unit),
            figure_quantity(paired ? point->chained : NAN, series->unit),
            paired_text(point),
            text_shorten(point->subject ? point->subject : "", LONGEST_SUBJECT),
            NULL,
        };
        table_take(table, TINT_NONE, cells);
        g_autofree char *events = history_events(series, i, i);
        if (events)
            table_add_remark(table, events);
    }
    table_render(table, out);
    if (first > 0)
        line_append(out, TINT_NONE, "The last %u of %u commits; --points lists all.", most, count);
}

/* Formatting numbers is most of the work of printing a series, so an equal one is reused. */
static void write_point(cJSON *object, const Point *point)
{
    g_autofree char *time = timestamp_format(point->time, TIMESTAMP_ISO);
    cJSON *value = json_number(point->value);
    cJSON_AddItemToObjectCS(object, "commit", cJSON_CreateStringReference(point->commit));
    cJSON_AddItemToObjectCS(object, "time", cJSON_CreateString(time));
    cJSON_AddItemToObjectCS(object, "value", value);
    cJSON_AddItemToObjectCS(object, "chained",
                            point->chained == point->value ? cJSON_Duplicate(value, false)
                                                           : json_number(point->chained));
    if (point->run)
        json_add_text(object, "run", point->run);
    if (point->base_commit) {
        json_add_text(object, "base_commit", point->base_commit);
        json_add_number(object, "base", point->base);
        json_add_number(object, "change", point->change);
        json_add_number(object, "low", point->low);
        json_add_number(object, "high", point->high);
    }
}

cJSON *history_identity(const Series *series)
{
    cJSON *object = cJSON_CreateObject();
    json_add_text(object, "id", series->id);
    json_add_text(object, "unit", series->unit);
    json_add_text(object, "better", better_names[series->better]);
    json_add_text(object, "machine", series->machine);
    json_add_text(object, "timer", *series->timer ? series->timer : NULL);
    json_add_text(object, "gate", *series->gate ? series->gate : NULL);
    json_add_text(object, "project", *series->project ? series->project : NULL);
    return object;
}

void history_json(GString *out, const Series *series)
{
    g_autoptr(cJSON) object = history_identity(series);
    cJSON_AddBoolToObject(object, "retired", series->retired);
    cJSON *points = cJSON_AddArrayToObject(object, "points");
    FOR_EACH_VALUE (const Point, point, series->points)
        write_point(json_add_item(points), point);
    cJSON *events = cJSON_AddArrayToObject(object, "events");
    FOR_EACH_VALUE (const MachineEvent, event, series->events) {
        cJSON *item = json_add_item(events);
        json_add_text(item, "commit", series_point(series, event->index)->commit);
        json_add_text(item, "what", event->what);
        json_add_text(item, "from", event->from);
        json_add_text(item, "to", event->to);
    }
    g_autofree char *text = cJSON_PrintUnformatted(object);
    g_string_append(out, text);
}

void history_csv(GString *out, const Series *series)
{
    FOR_EACH_VALUE (const Point, point, series->points) {
        g_autofree char *time = timestamp_format(point->time, TIMESTAMP_ISO);
        csv_add_text(out, point->commit);
        csv_add_text(out, time);
        csv_add_text(out, series->id);
        csv_add_number(out, point->value);
        csv_add_text(out, series->unit);
        csv_add_text(out, better_names[series->better]);
        csv_add_text(out, series->machine);
        csv_add_text(out, series->timer);
        csv_add_text(out, series->gate);
        csv_add_text(out, point->subject);
        csv_add_number(out, point->chained);
        csv_add_number(out, point->change);
        csv_add_number(out, point->low);
        csv_add_number(out, point->high);
        csv_add_text(out, point->run);
        csv_add_text(out, series->project);
        csv_end_line(out);
    }
}
