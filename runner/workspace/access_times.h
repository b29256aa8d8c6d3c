/* Which files of a side's tree have been read, as their access times show. Those see every kind of
 * program, and last through an archive. Even under `relatime`, a read moves an access time that is
 * no later than the modification time. Under `noatime`, every file may have been read. */
#pragma once

#include "runner/workspace/workspace.h"

/* Whether anything may have read one of these files since it was written. */
bool may_have_read(const SideDir *dir, char *const *paths);

/* Makes them look as if nothing had. */
bool forget_reads(const SideDir *dir, char *const *paths, GError **error);

/* Takes those that may have been read out of the side dir's `unread`. */
void note_reads(SideDir *dir);
