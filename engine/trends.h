#pragma once

#include "gate/model/result.h"

/* From each changed Metric to a sparkline of the default branch's recent values that ends in
 * head's. They are an ornament: without a readable database, or any history, there are none. */
GHashTable *trends_load(const char *db_option, const Result *result);
