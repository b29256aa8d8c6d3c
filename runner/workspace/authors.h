/* Which side wrote a file that lies outside the side dirs. The sides take turns, so the time at
 * which the file was written tells. */
#pragma once

#include "runner/workspace/workspace.h"

typedef struct {
    const SideDir *dir; /* NULL for a time that cannot be given to one side */
    bool building;
    gint64 until; /* in nanoseconds, by the clock that stamps files */
    bool testing;
} Author;

typedef struct Authors Authors;

/* Files that exist already have no author. */
Authors *authors_new(void);
void authors_free(Authors *authors);

/* Makes `dir` the author of all that was written since the last call. */
void authors_credit(Authors *authors, const SideDir *dir, bool building);

/* The same for the copy in which the tests ran, and may have built. */
void authors_credit_test(Authors *authors, const SideDir *copy);

/* Credits `dir` with a build before this run, between these times in microseconds. Call it for the
 * oldest first. With NULL, the author is a stand-in named "an earlier run": a file that was written
 * since a kept build began may be that build's work. */
void authors_recall(Authors *authors, const SideDir *dir, gint64 since, gint64 until);

/* Names files that both builds left with different content. Whatever their dates, those are no
 * downloads, and are the work of the last to write them. */
void authors_add_products(Authors *authors, char *const *paths);

/* NULL for a file that is older than the first turn, newer than the last, or a download. */
const Author *authors_find(Authors *authors, const char *path);

/* Whether authors_find has met a file of "an earlier run". */
bool authors_suspected(const Authors *authors);
