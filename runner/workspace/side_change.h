/* What commands did to a folder of an entered side dir, in a form that can be done again. */
#pragma once

#include "runner/workspace/kept_builds.h"
#include "runner/workspace/tree_state.h"

/* Writes an archive of all that is new or different `after`. Its label is the record, whose `gone`
 * is set. Nothing is written if nothing has changed. */
bool side_change_write(const char *folder, TreeState *before, TreeState *after, BuildRecord *record,
                       const char *path, GError **error);

bool side_change_apply(const char *folder, ArchiveReader *archive, const BuildRecord *record,
                       GError **error);

/* Dates the files that were written between two times, in microseconds, to the first. Those with
 * several links may be inputs, and stay as they are. */
bool side_change_backdate(const char *folder, gint64 from, gint64 until, GError **error);
