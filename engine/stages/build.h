#pragma once

#include "engine/stages.h"

/* Runs a side's `build` in a side dir that is checked out, as side_dir_run does. */
bool build_side(Pipeline *pipeline, SideDir *dir, Side side, GError **error);
