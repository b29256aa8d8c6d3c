/* A result as the document that a result file holds. */
#pragma once

#include "gate/model/result.h"

/* A new member needs no new number, provided that it is not required: older readers pass over it,
 * and older files leave it absent. Raise the number for what an older reader would refuse or
 * misread, such as a new word among a field's choices. */
#define RESULT_SCHEMA 1

/* How many pairs of samples are sure to fit, beside all else, in a printed document of at most
 * these many bytes and values. */
size_t result_json_room(const Result *result, size_t most_bytes, size_t most_values);

/* With the samples of at most `most_pairs` pairs, over all metrics. Those that fail the run have
 * the first claim to them, and a note says how many metrics went without. */
cJSON *result_json(const Result *result, size_t most_pairs);

/* Takes out an object's members that are null, false or empty: an absent one reads back the same,
 * unless it is required. */
void result_json_drop_blanks(cJSON *object);
