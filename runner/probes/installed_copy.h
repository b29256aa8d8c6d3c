#pragma once

#include "runner/probes/used_files.h"

/* Fails, as invalid, if a warm-up used a copy of a declared artifact that was installed before it
 * `started`, and never the side's own. No side wrote such a copy, so only its name can tell. */
bool installed_copy_check(const SideDir *dir, const GPtrArray *uses, struct timespec started,
                          GError **error);
