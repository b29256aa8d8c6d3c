#pragma once

#include "engine/stages.h"

/* A new side dir, entered, with a side's `env` and files, the harness, the inputs and a virtualenv.
 */
SideDir *check_out_side(Pipeline *pipeline, const char *name, Side side, GError **error);

/* Whether anything may have read one of these files of a side dir, since they were written. */
bool may_have_read(const SideDir *dir, char *const *paths);

/* Makes the run invalid if a command has written to an input. */
void report_changed_inputs(Pipeline *pipeline);
