/* Taking short excursions out of a sequence, with a Hampel filter: a value far from the median of
 * its neighbours becomes that median, which leaves steps and ramps as they are.
 *
 * The more spikes a sequence has, the more often several fall together by chance, so the window
 * grows with their number. Where they are too many to be spikes, as in a benchmark with two speeds,
 * they are the noise, and stay. */
#pragma once

#include <glib.h>

/* The values are logarithms, or of about size 1. Gives the standard deviation of the noise from one
 * value to the next, which is at least `least_noise`. There must be two values or more. */
double spikes_remove(double *values, guint count, double least_noise);
