/* What a report needs to say about the cases of a harness that was taken over. */
#pragma once

#include "gate/model/metric.h"

/* For a row's judged metrics: gives each case and its parts a short label, and each kernel its
 * share of its case. `row` starts their ids. */
void cases_annotate(GPtrArray *metrics, const char *row);
