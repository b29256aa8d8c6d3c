/* Running the programs that explainers rely on, none of which has to be installed. */
#pragma once

#include "runner/workspace/workspace.h"

/* On the side's PATH, or in the CUDA Toolkit; NULL if it is in neither. */
char *tool_find(const SideDir *dir, const char *name);

/* What it prints, with numbers in the C locale. `timeout` is in seconds. */
char *tool_run(const SideDir *dir, char *const *argv, double timeout, GError **error);

/* Until `deadline`, which is on g_get_monotonic_time's clock; negative once that is past. */
static inline double seconds_until(gint64 deadline)
{
    return (double)(deadline - g_get_monotonic_time()) / G_USEC_PER_SEC;
}
