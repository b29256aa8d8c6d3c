/* Which side wrote a file that lies outside the side dirs. The sides take turns, so the time at
 * which the file was written tells. */
#pragma once

#include "runner/workspace/workspace.h"

typedef struct {
    const SideDir *dir; /* NULL for a time that cannot be given to one side */
    bool building;
    gint64 until; /* in nanoseconds, by the clock that stamps files */
} Author;

typedef struct Authors Authors;

/* Whatever has been written so far is nobody's. */
Authors *authors_new(void);
void authors_free(Authors *authors);

/* Gives `dir` all that was written since the last call. */
void authors_credit(Authors *authors, const SideDir *dir, bool building);

/* NULL for a file that is older than the run, newer than the last credit, or a download. */
const Author *authors_find(const Authors *authors, const char *path);
