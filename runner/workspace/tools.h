/* A build's tools are the files outside its side dir that it ran, loaded, included or was given.
 * Each gets a stamp: a text that changes when the file does.
 *
 * Each folder on PATH gets a stamp too. That catches a new program that hides another, and a
 * changed compiler that never ran because ccache had the answer. */
#pragma once

#include "runner/process/exec_log.h"
#include "runner/workspace/workspace.h"

/* Adds a stamp for each tool among the `uses` of a build. `began` is in microseconds since 1970. */
void tools_note(Facts *tools, const SideDir *dir, const GPtrArray *uses, gint64 began);

/* Whether the build used a container, whose tools can change unseen. */
bool tools_are_hidden(const GPtrArray *uses);

/* The path of one that is no longer as it was, or NULL. */
const char *tools_find_changed(const Facts *tools);
