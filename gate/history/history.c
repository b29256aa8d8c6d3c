#include "gate/history/history.h"

#include "gate/history/jump.h"
#include "util/list.h"

/* Where the point of `part` at this index is in `whole`. */
static guint index_in(const Series *whole, const Series *part, guint index)
{
    gint64 position = series_point(part, index)->position;
    while (series_point(whole, index)->position != position)
        index++;
    return index;
}

static GArray *all_changes(const Series *whole, double threshold)
{
    g_auto(Series) sound = series_copy(whole);
    series_drop_failures(&sound);
    GArray *changes = changes_find(&sound, threshold);
    guint settled = 0;
    FOR_EACH_VALUE (const Change, change, changes)
        settled = MAX(settled, change->last);
    Change jump;
    if (!whole->retired && jump_find(&sound, settled, threshold, &jump))
        g_array_append_val(changes, jump);

    FOR_EACH_VALUE (Change, change, changes) {
        change->index = index_in(whole, &sound, change->index);
        change->last = index_in(whole, &sound, change->last);
        change->fixed_at = index_in(whole, &sound, change->fixed_at);
        if (whole->retired && change_stands(change))
            change->outcome = OUTCOME_RETIRED;
    }
    return changes;
}

static bool is_reported(const Change *change, const Series *series, const Window *window)
{
    const Point *last = series_point(series, change->last);
    return window_holds(window, last) && last->position > window->after;
}

History *history_new(const Series *whole, double threshold, const Window *window)
{
    guint first = 0;
    while (first < whole->points->len && !window_holds(window, series_point(whole, first)))
        first++;
    if (first == whole->points->len)
        return NULL;

    GArray *changes = all_changes(whole, threshold);
    for (guint i = changes->len; i-- > 0;) {
        const Change *change = &g_array_index(changes, Change, i);
        if (is_reported(change, whole, window))
            first = MIN(first, MAX(change->index, 1) - 1);
        else
            g_array_remove_index(changes, i);
    }
    FOR_EACH_VALUE (Change, change, changes) {
        change->index -= first;
        change->last -= first;
        change->fixed_at -= MIN(change->fixed_at, first);
    }
    History *history = g_new(History, 1);
    *history = (History){series_copy(whole), changes, first > 0};
    series_clip(&history->series, &(Window){.first = series_point(whole, first)->position});
    return history;
}

void history_free(History *history)
{
    series_clear(&history->series);
    g_array_unref(history->changes);
    g_free(history);
}

static int rank_of(const Change *change)
{
    static const int ranks[OUTCOME_UNCONFIRMED + 1] = {[OUTCOME_WORSE] = 3,
                                                       [OUTCOME_UNCONFIRMED] = 2,
                                                       [OUTCOME_ACCEPTED] = 1,
                                                       [OUTCOME_RETIRED] = 1};
    return change->kind == CHANGE_MACHINE ? -1 : ranks[change->outcome];
}

static bool outranks(const Change *later, const Change *earlier)
{
    bool fixes = earlier->outcome == OUTCOME_FIXED && later->outcome == OUTCOME_BETTER &&
                 later->last <= earlier->fixed_at;
    return !fixes && rank_of(later) >= rank_of(earlier);
}

Balance history_balance(const History *history)
{
    Balance balance = {0};
    FOR_EACH_VALUE (const Change, change, history->changes) {
        if (!balance.change || outranks(change, balance.change))
            balance.change = change;
    }
    FOR_EACH_VALUE (const Change, change, history->changes) {
        if (change_stands(change) && change->outcome == balance.change->outcome) {
            balance.standing++;
            balance.remaining += change->remaining * (1 + balance.remaining);
        }
    }
    return balance;
}
