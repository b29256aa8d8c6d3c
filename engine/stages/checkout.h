/* Everything that a side's tree holds before its build. */
#pragma once

#include "engine/stages.h"

/* A new side dir, entered and empty, with a side's `env`. */
SideDir *open_side(Pipeline *pipeline, const char *name, Side side, GError **error);

/* Gives it the side's files, the harness, the inputs and a virtualenv. */
bool fill_side(const Pipeline *pipeline, SideDir *dir, Side side, GError **error);
bool link_inputs(const Pipeline *pipeline, const SideDir *dir, GError **error);

/* Lists a side's variables in the result. */
void note_variables(Pipeline *pipeline, Side side);

/* Makes the run invalid if a command has written to an input. */
void report_changed_inputs(Pipeline *pipeline);
