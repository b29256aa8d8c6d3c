/* Writing the history's tables, for the store's own files. Call these inside a transaction.
 *
 * A *visit* is one measuring of a commit: by a side of a comparison, or by an import. A *reading*
 * is the value of one series at one visit. history.c chooses each commit's point among its
 * readings. */
#pragma once

#include "store/sql.h"

/* As `visit.role` has them, from the least preferred for a commit's point to the most. */
typedef enum { VISIT_BASE, VISIT_IMPORTED, VISIT_HEAD } VisitRole;

/* Records a commit and its parents, and gives its key. */
gint64 store_add_commit(Store *store, const Revision *revision, bool from_git);

/* The branch that head was measured on, or NULL. */
const char *measured_branch(const Result *result, const Comparison *comparison);

/* Whether the gate compared commits of a branch: no pull request, merge queue or work tree. */
bool is_of_a_branch(const Result *result, const Comparison *comparison);

/* Records a stored comparison's commits and, if it belongs in the history, its values. */
void store_add_to_history(Store *store, const Result *result, const Comparison *comparison,
                          gint64 key);

/* Orders the commits, and works out projects and aliases, once all has been added. */
void store_reindex(Store *store);
