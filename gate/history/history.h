/* A series with its changes, and what they add up to, as the terminal and the pages show it. */
#pragma once

#include "gate/history/change_points.h"

typedef struct {
    Series series;
    GArray *changes; /* of Change; the last may be a jump */
    bool clipped;    /* the series has earlier points, before the window */
} History;

/* Finds the changes in the whole series, since a recent one shows only against what came before.
 * Then it keeps those in the window, with a copy of the points from just before the first of them
 * or from the window's start. NULL if no point is in the window. */
History *history_new(const Series *whole, double threshold, const Window *window);
void history_free(History *history);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(History, history_free)

static inline const Change *history_change(const History *history, guint index)
{
    return &g_array_index(history->changes, Change, index);
}

typedef struct {
    const Change *change; /* NULL for a steady series */
    guint standing;       /* if the code is still worse for it: how many have the same outcome */
    double remaining;     /* what those come to together, as a fraction */
} Balance;

/* The change that matters most now. That is the latest of the first kind that there is: one that
 * still fails, a jump, a regression that was accepted, any of the code's, the machine's. A gain
 * gives way to the regression that it fixed. */
Balance history_balance(const History *history);
