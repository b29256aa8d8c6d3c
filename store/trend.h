/* Writing the history's tables, for the store's own files. Call these inside a transaction. */
#pragma once

#include "store/sql.h"

/* As `visit.role` has them, in rising order of their claim to be a commit's point. */
typedef enum { VISIT_BASE, VISIT_IMPORTED, VISIT_HEAD } VisitRole;

/* Records a commit and its parents, and gives its key. */
gint64 trend_add_commit(Store *store, const Revision *revision, bool from_git);

/* The branch that head was measured on, or NULL. */
const char *trend_branch(const Result *result, const Comparison *comparison);

/* Records a stored comparison's commits and, if it belongs in a trend, its values. */
void trend_add(Store *store, const Result *result, const Comparison *comparison, gint64 key);

/* Orders the commits, and works out projects and aliases, once all has been added. */
void store_reindex(Store *store);
