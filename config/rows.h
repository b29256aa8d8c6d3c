/* A benchmark has one row for each combination of its matrix, and one if it has none. */
#pragma once

#include "config/config.h"

typedef struct {
    const Benchmark *benchmark;
    char *name;    /* "decode/tokens=128,batch=4" */
    Facts *values; /* of the matrix variables */
    GStrv cases;   /* the globs that follow its name in `only`; NULL if it is wanted whole */
} MatrixRow;

/* A double, since a matrix that is still to be checked may overflow any integer. */
double benchmark_row_count(const Benchmark *benchmark);

/* Every row of every benchmark that one of the globs names, or all of them without globs. */
GPtrArray *config_rows(const Config *config, char *const *only);

/* Whether a metric of this id would be the row's. */
bool matrix_row_yields(const MatrixRow *row, const char *id);
