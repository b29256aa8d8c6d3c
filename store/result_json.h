/* A result as the document that a result file holds. */
#pragma once

#include "gate/model/result.h"

#define RESULT_SCHEMA 1

/* With the samples of at most `most_pairs` pairs, over all metrics. Those that fail the run have
 * the first claim to them, and a note says how many metrics went without. */
cJSON *result_json(const Result *result, size_t most_pairs);
