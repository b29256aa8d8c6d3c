/* The page that sets any two commits side by side, across all metrics.
 *
 * The page lists the series. Their values are in scripts of a few commits each, so that a visitor
 * loads only the two that hold the commits asked for. */
#pragma once

#include "gate/history/history.h"
#include "report/html/site.h"

typedef struct Comparer Comparer;

Comparer *comparer_new(void);
void comparer_free(Comparer *comparer);
void comparer_add(Comparer *comparer, Site *site, const History *history);
bool comparer_write(Comparer *comparer, Site *site, GError **error);
