/* Which rows of a config a request names. */
#pragma once

#include "config/rows.h"
#include "engine/request.h"

/* `compare` measures the benchmarks that have variants, and all else those that have `run`. */
typedef enum { ROWS_WITH_COMMAND, ROWS_WITH_VARIANTS } RowKind;

/* A list of MatrixRow: those of all shards. None is an error. */
GPtrArray *selection_rows(const Request *request, const Config *config, RowKind kind,
                          GError **error);
