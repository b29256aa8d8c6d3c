#include "report/history_changes.h"

#include "report/figures.h"
#include "report/history.h"
#include "util/timestamp.h"

#include <math.h>

static char *cause_of(const Series *series, const Change *change)
{
    bool by_code = change->kind != CHANGE_MACHINE && series_point(series, change->last)->linked;
    return g_strconcat(by_code ? "code " : "", change_kind_names[change->kind],
                       change_is_unlinked(change, series) ? " (code or machine)" : "", NULL);
}

static char *size_of(const Change *change)
{
    return isnan(change->change) ? g_strdup("from zero") : figure_change(change->change);
}

/* A change of no known direction is neither better nor worse. */
static const char *word_for(const Change *change)
{
    return change->outcome == OUTCOME_MOVED ? "" : change_outcome_names[change->outcome];
}

char *change_label(const Series *series, const Change *change)
{
    g_autofree char *cause = cause_of(series, change);
    g_autofree char *size = size_of(change);
    return g_strchomp(g_strjoin(" ", cause, size, word_for(change), NULL));
}

char *change_still_worse(double remaining)
{
    g_autofree char *size = figure_share(remaining);
    return g_strconcat("still ", size, *size ? " " : "", change_outcome_names[OUTCOME_WORSE], NULL);
}

static GString *next_clause(GString *remark)
{
    return g_string_append(remark, remark->len ? "; " : "");
}

char *change_remark(const Series *series, const Change *change)
{
    const Point *point = series_point(series, change->index);
    g_autofree char *previous = history_commit(series, MAX(change->index, 1) - 1);
    g_autofree char *last = history_commit(series, change->last);
    g_autofree char *fix = history_commit(series, change->fixed_at);
    g_autofree char *left = change_still_worse(change->remaining);
    g_autofree char *events = history_events(series, change->index, change->last);
    GString *out = g_string_new(NULL);
    if (change->last > change->index)
        g_string_printf(out, "over %s%u commits, up to %s", change->index ? "" : "the first ",
                        change->last - change->index + 1, last);
    if (change_is_unlinked(change, series))
        g_string_append_printf(
            next_clause(out), "or anything since %s, the machine too: no run links them", previous);
    else if (change->kind == CHANGE_STEP && point->parent && point->parent != point[-1].commit)
        g_string_append_printf(next_clause(out), "or a commit since %s that was not measured",
                               previous);
    if (change->outcome == OUTCOME_FIXED)
        g_string_append_printf(next_clause(out), "fixed at %s", fix);
    else if (change_fails(change) && fabs(change->remaining) < fabs(change->change))
        g_string_append_printf(next_clause(out), "%s, after later gains", left);
    if (events)
        g_string_append(next_clause(out), events);
    return g_string_free(out, FALSE);
}

Tone change_tone(const Series *series, const Change *change)
{
    static const Tone tones[] = {[OUTCOME_WORSE] = TONE_WORSE,
                                 [OUTCOME_ACCEPTED] = TONE_DOUBT,
                                 [OUTCOME_MOVED] = TONE_DOUBT,
                                 [OUTCOME_FIXED] = TONE_PLAIN,
                                 [OUTCOME_BETTER] = TONE_BETTER};
    if (change->kind == CHANGE_MACHINE)
        return TONE_MACHINE;
    return change_is_unlinked(change, series) ? TONE_DOUBT : tones[change->outcome];
}

Table *changes_table_new(bool colour)
{
    Table *table = table_new("llrlllll", colour);
    table_add(
        table, TINT_DIM,
        (const char *[]){"metric", "kind", "change", "", "level", "commit", "date", "machine"});
    return table;
}

void changes_table_add(Table *table, const Series *series, const Change *change)
{
    const Point *point = series_point(series, change->index);
    g_autofree char *before = figure_quantity(change->before, series->unit);
    g_autofree char *after = figure_quantity(change->after, series->unit);
    char *cells[] = {
        g_strdup(series->id),
        cause_of(series, change),
        size_of(change),
        g_strdup(word_for(change)),
        g_strconcat(before, " → ", after, NULL),
        history_commit(series, change->index),
        timestamp_format(point->time, TIMESTAMP_DAY),
        series_setting(series),
        NULL,
    };
    table_take(table, tone_tints[change_tone(series, change)], cells);
    if (change->kind == CHANGE_STEP && point->subject)
        table_add_remark(table, point->subject);
    g_autofree char *remark = change_remark(series, change);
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
    cJSON_AddItemToObjectCS(object, "previous_commit",
                            json_text((change->index ? point - 1 : point)->commit));
    cJSON_AddItemToObjectCS(object, "last_commit",
                            json_text(series_point(series, change->last)->commit));
    cJSON_AddItemToObjectCS(object, "change", json_number(change->change));
    cJSON_AddItemToObjectCS(object, "before", json_number(change->before));
    cJSON_AddItemToObjectCS(object, "after", json_number(change->after));
    cJSON_AddItemToObjectCS(object, "outcome", json_text(change_outcome_names[change->outcome]));
    cJSON_AddItemToObjectCS(object, "remaining", json_number(change->remaining));
    cJSON_AddItemToObjectCS(object, "fixed_commit",
                            json_text(change->outcome == OUTCOME_FIXED
                                          ? series_point(series, change->fixed_at)->commit
                                          : NULL));
    cJSON_AddBoolToObject(object, "fails", change_fails(change));
    cJSON_AddItemToObjectCS(object, "events", json_text(events));
    return object;
}
