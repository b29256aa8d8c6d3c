/* A build's tools: the files outside its side dir that it ran, loaded, included or was given. Each
 * has a stamp, which changes when the file does. The folders on PATH have one too, which covers a
 * program that comes to hide another, and a compiler that ccache did not need to run. */
#pragma once

#include "runner/process/exec_log.h"
#include "runner/workspace/workspace.h"

/* Adds a stamp for each path, from the uses of a build that began at that many microseconds. */
void tools_note(Facts *tools, const SideDir *dir, const GPtrArray *uses, gint64 began);

/* Whether the build used a container, whose tools can change unseen. */
bool tools_are_hidden(const GPtrArray *uses);

/* The path of one that is no longer as it was, or NULL. */
const char *tools_find_changed(const Facts *tools);
