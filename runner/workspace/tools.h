/* A build's tools are all that it read or looked for outside its side dir: programs, libraries,
 * headers, settings and folders, whatever their names. Each gets a stamp: a text that changes when
 * the tool does. */
#pragma once

#include "runner/process/exec_log.h"
#include "runner/workspace/workspace.h"

/* Adds a stamp for each tool among the `uses` of a build. `began` is in microseconds since 1970. */
void tools_note(Facts *tools, const SideDir *dir, const GPtrArray *uses, gint64 began);

/* Adds those of `more` that it lacks. */
void tools_merge(Facts *tools, const Facts *more);

/* A file that a command wrote outside its side dir, and that is still there; or NULL. */
const char *tools_find_left(const SideDir *dir, const GPtrArray *uses);

/* A program of the build whose tools are unknown, or NULL. */
const char *tools_find_unseen(const GPtrArray *uses);

/* The path of one that the build found, and that is no longer as it was; or NULL. */
const char *tools_find_changed(const Facts *tools);

/* The path of one that the build looked for in vain and that is there now, or of one of the `other`
 * side's tools that is newer than `began`; or NULL. */
const char *tools_find_new(const Facts *tools, gint64 began, const Facts *other);
