#pragma once

#include "runner/measure/probe.h"
#include "runner/process/exec_log.h"

/* Fails, as invalid, if a warm-up never used a declared artifact of its own side, but did use a
 * file of the same name that was installed before it `started`. Neither side wrote such a file, so
 * only its name gives it away. */
bool installed_copy_check(const SideDir *dir, const GPtrArray *uses, struct timespec started,
                          GError **error);
