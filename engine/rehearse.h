/* Running benchmarks once in a side dir: untimed, and reporting nothing. */
#pragma once

#include "config/rows.h"
#include "engine/stages.h"

/* Prepares and runs each selected row, except those that only base's config has. */
bool rehearse_as_head(const Pipeline *pipeline, SideDir *dir, GError **error);

/* Runs a row that was measured already, with the arguments `wrapper` before its command's own. */
bool rehearse_under(const MatrixRow *row, SideDir *dir, char *const *wrapper, double timeout,
                    GError **error);
