/* Which of some files have been read or executed, by any process. The kernel tells, so this sees
 * static programs and containers too, and needs no access times. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct ReadWatch ReadWatch;

/* A relative path starts at `folder`. Missing files are passed over. */
ReadWatch *read_watch_new(const char *folder, char *const *paths);
void read_watch_free(ReadWatch *watch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ReadWatch, read_watch_free)

/* The paths that have been opened only to read, and closed again, since the last call. */
GStrv read_watch_take(ReadWatch *watch);

/* False if the system's limit on watches has left some files unwatched. */
bool read_watch_is_complete(const ReadWatch *watch);
