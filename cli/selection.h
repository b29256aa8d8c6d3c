/* What a request makes of a config: its overrides, the rows to measure, and their share of the
 * false-alarm budget. */
#pragma once

#include "cli/pipeline.h"
#include "config/rows.h"

/* Applies --threshold and the one metric to the config, and notes the config in the result. */
void selection_configure(const Request *request, Config *config, Result *result);

/* A list of MatrixRow: those that --only names and --shard deals to this run. */
GPtrArray *selection_rows(const Request *request, const Config *config, GError **error);

/* Split among the rows of all shards, so that it holds for the fleet as a whole. */
double selection_alpha(const Request *request, const Config *config);

/* Reports each benchmark, of those measured in full, whose `gate:` leaves it unable to fail. */
void selection_check_gates(const Config *config, Comparison *comparison);
