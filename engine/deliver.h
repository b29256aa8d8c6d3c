/* What becomes of a result: a row in the database, a file, and a report on the terminal. */
#pragma once

#include "gate/model/result.h"

typedef struct {
    const char *db;   /* as for database_path */
    const char *json; /* the result file; NULL for none */
    bool unstored;
    bool no_comment; /* on the pull request, under GitHub Actions */
} Delivery;

/* Stores the result, writes its file and prints it. One of the three failing does not stop the
 * others; it is added to the result as an error. Returns the exit status. */
int deliver(Result *result, const Delivery *delivery);
