/* Metrics as one process or one file gave them, which `check` and `parse` show. */
#pragma once

#include "gate/model/metric.h"

/* A row for each with head's value, then `remarks`, which may be NULL, and then a count. */
void readout_append(GString *out, const GPtrArray *metrics, const GPtrArray *remarks, bool colour);

/* An object that has the list "metrics". */
cJSON *readout_json(const GPtrArray *metrics);
