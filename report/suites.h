/* A *suite* is five or more gated cases of one benchmark, with the same measure. Their geometric
 * mean shows a change that is too small to fail any one of them. It decides nothing. */
#pragma once

#include "gate/model/result.h"

typedef struct {
    char *name;               /* as a glob for its metrics */
    GPtrArray *cases;         /* of Metric: those with an interval, which the mean is over */
    guint size;               /* counting those without */
    double change, low, high; /* fractions of base */
} Suite;

/* A list of Suite. */
GPtrArray *suites_find(const Comparison *comparison);

/* By how much it is certainly worse or, if negative, better. 0 if its interval holds zero. */
double suite_worsening(const Suite *suite);

/* "1.5% slower", "3.0% better" or, if the interval holds zero, "+0.12%". */
char *suite_trend(const Suite *suite);
