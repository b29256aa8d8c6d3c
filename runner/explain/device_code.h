/* How the machine code of kernels differs between two builds. This needs no GPU. */
#pragma once

#include "gate/causes/suspects.h"
#include "runner/workspace/workspace.h"

/* Fills the comparison's `artifacts.kernels`, and tells the suspects about their code. Whatever was
 * found before a failure stays. `deadline` is on g_get_monotonic_time's clock. */
bool device_code_compare(Comparison *comparison, SideDir *const dirs[SIDE_COUNT],
                         GPtrArray *suspects, gint64 deadline, GError **error);

/* Replaces the suspects' listings of head, once that has been built again. */
bool device_code_list_again(const Comparison *comparison, SideDir *head, const GPtrArray *suspects,
                            gint64 deadline, GError **error);
