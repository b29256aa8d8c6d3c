/* A kept build may be out of date in a way that no key shows, and an incremental one rests on the
 * project's dependency rules. So a failure with either is checked by building again. */
#pragma once

#include "engine/stages.h"

/* If the comparison has failed and its builds may be why, rules those builds out, and resets the
 * comparison to `unbuilt` for another attempt. Each call rules out more, so the attempts end. */
bool confirm_begin(Pipeline *pipeline, const Comparison *unbuilt);
