/* Which rows of a config a request names. */
#pragma once

#include "config/rows.h"
#include "engine/request.h"

/* A benchmark with variants and no command of its own is for `compare` alone, and the reverse. */
typedef enum { ROWS_WITH_COMMAND, ROWS_WITH_VARIANTS } RowKind;

/* A list of MatrixRow: those of all shards. None is an error. */
GPtrArray *selection_rows(const Request *request, const Config *config, RowKind kind,
                          GError **error);
