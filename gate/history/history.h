/* A series with its changes, and what they add up to, as the terminal and the pages show it. */
#pragma once

#include "gate/history/change_points.h"

typedef struct {
    Series series;
    GArray *changes; /* of Change */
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
    guint failing;        /* how many changes the code is still worse for */
    double remaining;     /* what those come to together, as a fraction */
} Balance;

/* The change that matters most now: the largest that still fails; else the code's latest, or the
 * regression that it fixed; else the machine's latest. */
Balance history_balance(const History *history);
