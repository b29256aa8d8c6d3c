/* Writing the history's tables, for the store's own files. Call these inside a transaction. */
#pragma once

#include "store/sql.h"

/* As `visit.role` has them, in rising order of their claim to be a commit's point. */
typedef enum { VISIT_BASE, VISIT_IMPORTED, VISIT_HEAD } VisitRole;

/* SQL for whether parameter 2 names the default branch, or is NULL. */
#define IS_DEFAULT_BRANCH                                                                          \
    "coalesce(?2 = (SELECT value FROM project WHERE name = 'branch'), ?2 IN ('main', 'master'), "  \
    "1)"

/* The branch that head was measured on, or NULL. */
const char *trend_branch(const Result *result, const Comparison *comparison);

/* Records a stored comparison's commits and, if it belongs in a trend, its values. */
void trend_add(Store *store, const Result *result, const Comparison *comparison, gint64 key);

/* Puts the commits in order and applies the aliases, once all has been added. */
void store_reindex(Store *store);
