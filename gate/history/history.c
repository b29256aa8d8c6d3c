#include "gate/history/history.h"

#include <math.h>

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

    GArray *changes = changes_find(whole, threshold);
    for (guint i = changes->len; i-- > 0;) {
        const Change *change = &g_array_index(changes, Change, i);
        if (is_reported(change, whole, window))
            first = MIN(first, MAX(change->index, 1) - 1);
        else
            g_array_remove_index(changes, i);
    }
    for (guint i = 0; i < changes->len; i++) {
        Change *change = &g_array_index(changes, Change, i);
        change->index -= first;
        change->last -= first;
        change->fixed_at -= MIN(change->fixed_at, first);
    }
    History *history = g_new(History, 1);
    *history = (History){series_copy(whole), changes};
    series_clip(&history->series, &(Window){.first = series_point(whole, first)->position});
    return history;
}

void history_free(History *history)
{
    series_clear(&history->series);
    g_array_unref(history->changes);
    g_free(history);
}

/* A change from zero has no ratio, and is larger than any. */
static double weight_of(const Change *change)
{
    return isnan(change->remaining) ? INFINITY : fabs(change->remaining);
}

static bool outranks(const Change *later, const Change *earlier)
{
    if (change_fails(earlier))
        return change_fails(later) && weight_of(later) >= weight_of(earlier);
    if (later->kind == CHANGE_MACHINE)
        return earlier->kind == CHANGE_MACHINE;
    return earlier->outcome != OUTCOME_FIXED || later->outcome != OUTCOME_BETTER ||
           later->last > earlier->fixed_at;
}

Balance history_balance(const History *history)
{
    Balance balance = {0};
    for (guint i = 0; i < history->changes->len; i++) {
        const Change *change = history_change(history, i);
        if (i == 0 || outranks(change, balance.change))
            balance.change = change;
        if (change_fails(change)) {
            balance.failing++;
            balance.remaining += change->remaining * (1 + balance.remaining);
        }
    }
    return balance;
}
