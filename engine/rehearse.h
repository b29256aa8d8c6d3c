#pragma once

#include "engine/stages.h"

/* Runs one row, or with NULL each selected row, once in a side dir: untimed, and reporting nothing.
 * `wrapper` may give arguments to put before the command's own. */
bool rehearse(Pipeline *pipeline, SideDir *dir, const char *name, const char *const *wrapper,
              bool prepare, GError **error);
