/* Gives the sides' files new places in memory, so that no side keeps a lucky one. */
#pragma once

#include "runner/workspace/workspace.h"

typedef struct Placement Placement;

/* Notes which pages of the two side dirs' files are in the page cache. A file that both sides have
 * as one, by a hard link, is left out. */
Placement *placement_new(const SideDir *base, const SideDir *head);
void placement_free(Placement *placement);

/* Drops those pages, and reads them again in a random order. */
void placement_shuffle(Placement *placement);

/* Whether any of a file is in the page cache. */
bool placement_is_cached(const char *path);
