/* A test that needs few pairs, however many metrics there are.
 *
 * n coins can fall in 2^n ways, and if the sides are alike, each is as likely to have gone with the
 * values that were measured. Another fall would have given some pairs the other sign, in all
 * metrics at once. So a metric has changed if every pair says so, and more steadily than any metric
 * would have under any other fall. Only one fall can win like that, which makes the chance 2^-n.
 * This is Westfall and Young's test of the largest statistic, at its strictest level. */
#pragma once

#include "gate/verdict/pairs.h"

typedef struct {
    double chance;        /* of a false alarm; 0 if the test could not be afforded */
    double worse, better; /* the steadiness that a regression and an improvement have to beat */
    double beyond;        /* and a regression again, counted from the margin */
} Unanimity;

/* For the first `taken` pairs of the gated metrics, at a chance of at most `alpha`. */
Unanimity unanimity_among(const GPtrArray *metrics, guint taken, double alpha);

/* VERDICT_REGRESSION, VERDICT_IMPROVEMENT or VERDICT_INCONCLUSIVE. */
Verdict unanimity_verdict(const Unanimity *test, const Pairs *pairs, guint taken);

/* The fewest pairs with which the test can be afforded. */
guint unanimity_fewest_pairs(double alpha);
