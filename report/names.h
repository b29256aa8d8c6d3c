/* What a report calls its metrics. */
#pragma once

#include "gate/model/metric.h"

/* From each metric to its label or id, in which a kernel has its short name. Kernels that would
 * share one are numbered: "add<float>", "add<float> #2". */
GHashTable *names_index(const GPtrArray *metrics);

/* How much of a whole's name, with the slash or colon after it, also starts its parts' names. */
size_t names_shared_length(const Metric *whole);

/* From each of a list of names, which it borrows, to the same without its middle if it is longer
 * than `longest`. Those that would then look alike stay whole. */
GHashTable *names_shorten(const GPtrArray *names, guint longest);
