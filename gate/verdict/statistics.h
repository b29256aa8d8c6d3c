/* Order statistics, and the exact signed-rank test in its form as bounds on a centre.
 *
 * Let values be symmetric about some centre. The number of their pairwise means (Walsh averages)
 * that lie below it has the signed-rank distribution, whatever the values' own distribution. So the
 * k-th smallest and k-th largest of those means are bounds with a known chance of being wrong. Ties
 * only make them safer.
 *
 * On a machine with two speeds, half of the values agree closely and the others lie far out, where
 * they take the highest ranks. So from 30 values on, no rank counts for more than a third of the
 * highest. The bounds are then still Walsh averages, and just as exact.
 *
 * Up to 256 values, chances are counted exactly. Beyond that, formulas that err on the safe side
 * take their place. */
#pragma once

#include <glib.h>
#include <stdbool.h>

void values_sort(double *values, size_t count);

/* These take sorted values, at least one. */
double sorted_median(const double *sorted, size_t count);
double walsh_select(const double *sorted, size_t count, size_t rank); /* from 1, by weight */
double hodges_lehmann(const double *sorted, size_t count);

/* The median absolute deviation, scaled to estimate a normal distribution's standard deviation. */
double sorted_deviation(const double *sorted, size_t count);

/* The largest k for which walsh_select(k) is above the centre with probability at
 * most `alpha`. 0 if `count` values are too few for that. */
size_t signed_rank_cutoff(size_t count, double alpha);

/* One-sided bounds on the centre; infinite if the values are too few. */
double signed_rank_lower(const double *sorted, size_t count, double alpha);
double signed_rank_upper(const double *sorted, size_t count, double alpha);

/* The sum over the root of the sum of squares. One outlier makes that 1 at most, and k on one side
 * make it the root of k. */
double sign_flip_z(const double *values, size_t count);

/* The chance that the sum is at least what it is, if a coin gave each value its sign. The
 * values are rounded first, to a thousandth of the largest. */
double sign_flip_chance(const double *values, size_t count);

/* Student's one-sided bounds on the mean are this far from it. Under normal noise they are wrong 1
 * time in 200 or, if `strict`, 1 time in 150 for all counts together. They serve from
 * STUDENT_FEWEST to STUDENT_MOST values, where ranks say too little. */
#define STUDENT_FEWEST 4
#define STUDENT_MOST 9
double student_margin(const double *values, size_t count, bool strict);

/* The chance of each end of a reported interval being wrong, and a normal bound's multiple. */
#define INTERVAL_ALPHA (0.05 / 3)
#define INTERVAL_ERRORS 2.13

double values_mean(const double *values, size_t count);

/* Of values in any order. `deviation` may be NULL. */
double values_median(const double *values, size_t count, double *deviation);

/* The mean of the middle half, which ignores outliers and is finer than a clock's step. */
double values_middle_mean(const double *values, size_t count);
