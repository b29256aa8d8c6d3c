/* What the stages that look at built code share. */
#pragma once

#include "engine/stages.h"
#include "runner/artifacts/compare.h"

/* Both commits' ids and times, and every second since the run began. */
Stamps *pipeline_stamps(const Pipeline *pipeline);

/* Of a side dir that was built by `side`'s recipe. */
Inventory *take_inventory(const Pipeline *pipeline, SideDir *dir, Side side, const Stamps *stamps,
                          GError **error);
