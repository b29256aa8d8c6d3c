/* Where a file's pages happen to lie in memory can move a benchmark by several percent. The effect
 * lasts for a whole run and always points the same way, so interleaving does not cancel it.
 *
 * Three things are done about it. Both trees are dropped from the page cache, so that they are read
 * back in the same way. Large files that are equal on both sides become one file while they are
 * timed. And all others get new pages before each pair, which turns their bias into noise. */
#pragma once

#include "runner/workspace/workspace.h"

typedef struct PageCache PageCache;

/* Writes both side dirs' files to disk, and drops them from the page cache. */
PageCache *page_cache_new(SideDir *base, SideDir *head, GError **error);
void page_cache_free(PageCache *page_cache);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PageCache, page_cache_free)

/* After a warm-up: links the equal files that it read, and that no run has ever written. */
bool page_cache_share(PageCache *page_cache, GError **error);

/* Before a process starts in `dir`: gives the linked files the modification times that they have on
 * that side. With the other side's, `make` or `cargo` would take them for out of date. */
bool page_cache_show_times(const SideDir *dir, GError **error);

/* Before a pair: reads every other file that the warm-up used into new pages. */
void page_cache_shuffle(PageCache *page_cache);

/* Gives each side its own files again, since the next benchmark may write to them. Fails if this
 * benchmark wrote to a shared one. */
bool page_cache_unshare(PageCache *page_cache, GError **error);
