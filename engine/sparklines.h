/* The recent history that a comment draws beside a metric. */
#pragma once

#include "gate/model/result.h"

/* From each changed Metric to a sparkline of the default branch's recent values that ends in
 * head's. Without a readable database, or any history, there are none. */
GHashTable *sparklines_load(const char *db_option, const Result *result);
