/* A kept build may be out of date in a way that no stamp shows, and an incremental one rests on the
 * project's dependency rules. So a failure with either is checked by building again, and so is any
 * verdict on a kept build that is in doubt. */
#pragma once

#include "engine/stages.h"

/* If the comparison's builds may be why it ended so, rules those builds out, and resets the
 * comparison to `unbuilt` for another attempt. Each call rules out more, so the attempts end. */
bool confirm_begin(Pipeline *pipeline, const Comparison *unbuilt);

/* After an attempt that did not finish. If it was cancelled, and was to confirm another, the
 * comparison gets that one's figures back. */
void confirm_abandon(Pipeline *pipeline);
