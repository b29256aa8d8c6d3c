/* Lasting moves in a sequence of levels, whatever caused them.
 *
 * Spikes are taken out, and the rest is cut into flat and straight pieces. Noise that wanders looks
 * like many small shifts, so the price of a piece is raised by the autocorrelation that the fit
 * leaves, and the fit is repeated until that price holds. */
#pragma once

#include <glib.h>

typedef struct {
    guint first, last; /* the points that moved; the same for a step */
    double before, after;
} Shift;

/* An array of Shift, in order, each of at least `least`, which is above zero. `noise` is set to the
 * standard deviation of what they leave unexplained. */
GArray *shifts_find(const double *values, guint count, double least, double *noise);

/* How many variances a shift among `count` values has to explain: a modified BIC, widened as a
 * t-test is where few values estimate the variance. */
double shift_penalty(guint count);

static inline double shift_size(const Shift *shift)
{
    return shift->after - shift->before;
}
