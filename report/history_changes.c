#include "report/history_changes.h"

#include "report/figures.h"
#include "util/text.h"
#include "util/timestamp.h"

#include <math.h>

static const struct {
    const char *word;
    Tone tone;
} outcomes[] = {
    [OUTCOME_WORSE] = {"worse", TONE_WORSE},
    [OUTCOME_ACCEPTED] = {"accepted", TONE_DOUBT},
    [OUTCOME_MOVED] = {"", TONE_DOUBT}, /* of no known direction, so neither better nor worse */
    [OUTCOME_FIXED] = {"fixed", TONE_PLAIN},
    [OUTCOME_BETTER] = {"better", TONE_BETTER},
    [OUTCOME_RETIRED] = {NO_LONGER_MEASURED, TONE_PLAIN},
    [OUTCOME_UNCONFIRMED] = {"not yet confirmed", TONE_DOUBT},
};

static char *cause_of(const Series *series, const Change *change)
{
    return g_strconcat(change->proven ? "code " : "", change_kind_names[change->kind],
                       change_is_doubtful(change, series) ? " (code or machine)" : "", NULL);
}

static char *size_of(const Change *change)
{
    return isnan(change->change) ? g_strdup("from zero") : figure_change(change->change);
}

char *change_label(const Series *series, const Change *change)
{
    g_autofree char *cause = cause_of(series, change);
    g_autofree char *size = size_of(change);
    if (change->kind == CHANGE_JUMP)
        return g_strconcat(JUMPED ": ", size, NULL);
    return g_strchomp(g_strjoin(" ", cause, size, outcomes[change->outcome].word, NULL));
}

char *change_standing(const Series *series, const Change *change, double remaining)
{
    g_autofree char *size = figure_share(remaining);
    bool accepted = change->outcome == OUTCOME_ACCEPTED;
    return g_strconcat(accepted ? "accepted, and " : "", "still ", size, *size ? " " : "",
                       accepted && g_str_equal(series->unit, UNIT_SECONDS) ? "slower" : "worse",
                       NULL);
}

static void add_doubt(GString *out, const Series *series, const Change *change)
{
    const Point *point = series_point(series, change->index);
    g_autofree char *previous = history_commit(series, MAX(change->index, 1) - 1);
    bool doubtful = change_is_doubtful(change, series), step = change->kind == CHANGE_STEP;
    if (doubtful && step && !point->linked)
        text_add(out, "; ", "or anything since %s, the machine too: no run links them", previous);
    else if (doubtful)
        text_add(out, "; ", "the paired runs are too few or too noisy to tell which");
    else if (step && point->parent && point->parent != point[-1].commit)
        text_add(out, "; ", "or a commit since %s that was not measured", previous);
}

char *change_caveats(const Series *series, const Change *change)
{
    g_autofree char *last = history_commit(series, change->last);
    g_autofree char *fix = history_commit(series, change->fixed_at);
    g_autofree char *events = history_events(series, change->index, change->last);
    GString *out = g_string_new(NULL);
    if (change->kind != CHANGE_JUMP && change->last > change->index)
        g_string_printf(out, "over %s%u commits, up to %s", change->index ? "" : "the first ",
                        change->last - change->index + 1, last);
    add_doubt(out, series, change);
    if (change->outcome == OUTCOME_FIXED)
        text_add(out, "; ", "fixed at %s", fix);
    if (change_stands(change) &&
        series_failed_at(series, series_point(series, series->points->len - 1)))
        text_add(out, "; ", "the latest time is 0, which counts as a failed run");
    if (events)
        text_add(out, "; ", "%s", events);
    return g_string_free(out, FALSE);
}

char *change_remark(const Series *series, const Change *change)
{
    g_autofree char *caveats = change_caveats(series, change);
    g_autofree char *left = change_standing(series, change, change->remaining);
    GString *out = g_string_new(caveats);
    if (change_stands(change) && fabs(change->remaining) < fabs(change->change))
        text_add(out, "; ", "%s, after later gains", left);
    return g_string_free(out, FALSE);
}

Tone change_tone(const Series *series, const Change *change)
{
    if (change->kind == CHANGE_MACHINE)
        return TONE_MACHINE;
    return change_is_doubtful(change, series) ? TONE_DOUBT : outcomes[change->outcome].tone;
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
        g_strdup(outcomes[change->outcome].word),
        g_strconcat(before, " → ", after, NULL),
        history_commit(series, change->index),
        timestamp_format(point->time, TIMESTAMP_DAY),
        series_setting(series),
        NULL,
    };
    table_take(table, tone_tints[change_tone(series, change)], cells);
    if ((change->kind == CHANGE_STEP || change->kind == CHANGE_JUMP) && point->subject)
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
    json_add_text(object, "kind", change_kind_names[change->kind]);
    json_add_text(object, "commit", point->commit);
    cJSON_AddItemToObjectCS(object, "time", json_time(point->time));
    json_add_text(object, "previous_commit", (change->index ? point - 1 : point)->commit);
    json_add_text(object, "last_commit", series_point(series, change->last)->commit);
    json_add_number(object, "change", change->change);
    json_add_number(object, "before", change->before);
    json_add_number(object, "after", change->after);
    json_add_text(object, "outcome", change_outcome_names[change->outcome]);
    json_add_number(object, "remaining", change->remaining);
    json_add_text(object, "fixed_commit",
                  change->outcome == OUTCOME_FIXED ? series_point(series, change->fixed_at)->commit
                                                   : NULL);
    cJSON_AddBoolToObject(object, "fails", change_fails(change));
    json_add_text(object, "events", events);
    return object;
}
