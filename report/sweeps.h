/* A *sweep* is three to twelve gated rows whose names differ only in sizes, such as the numbers in
 * "norm/N=1024,mode=full:time" or "BM_sort/512:real_time". */
#pragma once

#include "report/view.h"

typedef struct {
    char *title;      /* their name, with a star for each size that varies */
    GPtrArray *rows;  /* of Row, smallest first */
    GPtrArray *sizes; /* what tells each row from the others: "N=1024" */
} Sweep;

/* From each Row that is in a sweep to its Sweep. */
GHashTable *sweeps_index(const GPtrArray *rows);
