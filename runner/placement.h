/* Where a file's pages happen to lie in memory can move a benchmark by several percent, for a whole
 * run and always the same way, so no interleaving cancels it. Hence both trees leave the page
 * cache, to be read back alike; files that are equal on both sides become one file while they are
 * timed; and those that differ get new pages for each pair, which turns their bias into noise. */
#pragma once

#include "runner/workspace.h"

typedef struct Placement Placement;

/* Writes both sites' files to disk, and drops them from the page cache. */
Placement *placement_new(Site *base, Site *head, GError **error);
void placement_free(Placement *placement);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Placement, placement_free)

/* After a warm-up: links the equal files that it read, and that no run has ever written. */
bool placement_share(Placement *placement, GError **error);

/* Before a pair: reads the unequal files that the warm-up read into new pages. */
void placement_shuffle(Placement *placement);

/* Gives each side its own again, since the next benchmark may write them. Fails if this one did. */
bool placement_unshare(Placement *placement, GError **error);
