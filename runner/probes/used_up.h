#pragma once

#include "runner/measure/probe.h"
#include "runner/process/exec_log.h"
#include "runner/workspace/tree_state.h"

/* Warns if a warm-up has changed a file that it may have needed: the timed runs would then do other
 * work than it did, or none. `before` is from its start. The row `opened` at that time, in
 * microseconds since 1970. */
void used_up_check(const Execution *warm_up, TreeState *before, const GPtrArray *uses,
                   gint64 opened);
