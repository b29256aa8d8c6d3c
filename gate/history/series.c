#include "gate/history/series.h"

#include "util/list.h"
#include "util/text.h"

#include <math.h>

#define LONGEST_COMMIT_ID 64

double relative_change(double before, double after)
{
    return before != 0 ? (after - before) / fabs(before) : NAN;
}

int point_by_position(const void *first, const void *second)
{
    const Point *a = first, *b = second;
    return ORDER(a->position, b->position);
}

Series series_copy(const Series *series)
{
    Series copy = *series;
    char **texts[] = {&copy.id, &copy.unit, &copy.machine, &copy.timer, &copy.gate, &copy.project};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        *texts[i] = g_strdup(*texts[i]);
    copy.names = g_strdupv(series->names);
    copy.points = g_array_copy(series->points);
    copy.events = g_array_copy(series->events);
    return copy;
}

void series_clear(Series *series)
{
    char *texts[] = {series->id,    series->unit, series->machine,
                     series->timer, series->gate, series->project};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    g_strfreev(series->names);
    g_clear_pointer(&series->points, g_array_unref);
    g_clear_pointer(&series->events, g_array_unref);
}

static const Point *find_base(const Series *series, guint index)
{
    const char *commit = series_point(series, index)->base_commit;
    while (commit && index-- > 0) {
        if (series_point(series, index)->commit == commit)
            return series_point(series, index);
    }
    return NULL;
}

/* `level`, moved as far as `to` is from `from`: by their ratio where they have one. */
static double moved(double level, double from, double to)
{
    if (level == from)
        return to; /* exactly */
    return level > 0 && from > 0 && to > 0 ? level * (to / from) : level + (to - from);
}

void series_chain(Series *series)
{
    for (guint i = 0; i < series->points->len; i++) {
        Point *point = series_point(series, i);
        const Point *previous = i ? point - 1 : NULL;
        const Point *base = find_base(series, i);
        bool same_code = previous && previous->code == point->code;
        point->linked = base || same_code;
        if (base && isfinite(point->unbiased) && point->base > 0)
            point->chained = moved(base->chained, point->base, point->base * (1 + point->unbiased));
        else if (base)
            point->chained = moved(base->chained, point->base, point->value);
        else if (same_code)
            point->chained = previous->chained;
        else if (previous)
            point->chained = moved(previous->chained, previous->value, point->value);
        else
            point->chained = point->value;
    }
}

bool series_is_paired(const Series *series)
{
    FOR_EACH_VALUE (const Point, point, series->points) {
        if (point->linked)
            return true;
    }
    return false;
}

bool series_has_event(const Series *series, guint first, guint last)
{
    for (guint i = 0; series->events && i < series->events->len; i++) {
        guint index = g_array_index(series->events, MachineEvent, i).index;
        if (index >= first && index <= last)
            return true;
    }
    return false;
}

static bool is_failure(const Series *series, double value)
{
    return value <= 0 && g_str_equal(series->unit, UNIT_SECONDS);
}

bool series_failed_at(const Series *series, const Point *point)
{
    return is_failure(series, point->value);
}

bool window_holds(const Window *window, const Point *point)
{
    return (!window->since || point->time >= window->since) &&
           (!window->until || point->time <= window->until) && point->position >= window->first &&
           (!window->last || point->position <= window->last);
}

void series_clip(Series *series, const Window *window)
{
    guint points = 0, events = 0, next_event = 0;
    MachineEvent *all = (MachineEvent *)series->events->data;
    for (guint i = 0; i < series->points->len; i++) {
        const Point *point = series_point(series, i);
        bool kept = window_holds(window, point);
        for (; next_event < series->events->len && all[next_event].index == i; next_event++) {
            if (kept) {
                all[events] = all[next_event];
                all[events++].index = points;
            }
        }
        if (kept)
            *series_point(series, points++) = *point;
    }
    g_array_set_size(series->points, points);
    g_array_set_size(series->events, events);
}

void series_drop_failures(Series *series)
{
    guint kept = 0, next_event = 0;
    MachineEvent *events = (MachineEvent *)series->events->data;
    for (guint i = 0; i < series->points->len; i++) {
        Point point = *series_point(series, i);
        for (; next_event < series->events->len && events[next_event].index == i; next_event++)
            events[next_event].index = kept;
        if (point.base_commit && is_failure(series, point.base))
            point.base_commit = NULL;
        if (!is_failure(series, point.value))
            *series_point(series, kept++) = point;
    }
    g_array_set_size(series->points, kept);
    series_chain(series);
}

char *series_setting(const Series *series)
{
    GString *setting = g_string_new(series->machine);
    if (*series->timer)
        g_string_append_printf(setting, ", timed by %s", series->timer);
    if (*series->gate)
        g_string_append_printf(setting, ", gate %s", series->gate);
    if (series->among_projects)
        g_string_append_printf(setting, ", project %s", project_title(series->project));
    return g_string_free(setting, FALSE);
}

const char *project_title(const char *project)
{
    return g_path_is_absolute(project) ? strrchr(project, '/') + 1 : project;
}

bool commit_id_check(const char *text, GError **error)
{
    size_t length = strspn(text, "0123456789abcdefABCDEF");
    if (!text[length] && length > 0 && length <= LONGEST_COMMIT_ID)
        return true;
    g_autofree char *shown = text_shorten(text, LONGEST_COMMIT_ID);
    return fail(error, "`%s` is not a commit id: expected up to %d hexadecimal digits", shown,
                LONGEST_COMMIT_ID);
}
