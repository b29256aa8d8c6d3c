/* The occasions on which series should have been measured, for the store's own files.
 * gate/history/retirement.h defines them. */
#pragma once

#include "store/sql.h"

/* The visits that a walk over the history looks at, as parameters 2 to 4 of a statement: a branch,
 * and JSON lists of the origins whose default branch is wanted, and of those whose every one is. */
typedef struct {
    const char *name;
    GString *on_mainline, *on_any_branch;
} Branches;

#define ON_BRANCHES                                                                                \
    "(visit.branch = ?2 OR (visit.mainline AND visit.origin IN (SELECT value FROM json_each(?3)))" \
    " OR visit.origin IN (SELECT value FROM json_each(?4)))"
#define BRANCHES(of) TEXT((of)->name), TEXT((of)->on_mainline->str), TEXT((of)->on_any_branch->str)

/* Keeps what has been read, for the next series of the same gate and machine. */
GHashTable *occasions_cache_new(void);

/* As of the end of the window. */
bool occasions_show_retired(Store *store, GHashTable *cache, const Branches *branches,
                            const Window *window, const Series *series);
