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

/* Files that exist already have no author. */
Authors *authors_new(void);
void authors_free(Authors *authors);

/* Makes `dir` the author of all that was written since the last call. */
void authors_credit(Authors *authors, const SideDir *dir, bool building);

/* NULL for a file that is older than the run, newer than the last credit, or a download. */
const Author *authors_find(Authors *authors, const char *path);

/* For a side that was built before this run, between these two times in microseconds. A file that
 * was written then may be that build's work, so authors_find gives it a stand-in author named "an
 * earlier run". */
void authors_suspect(Authors *authors, gint64 since, gint64 until);

/* Whether authors_find has met such a file. */
bool authors_suspected(const Authors *authors);
