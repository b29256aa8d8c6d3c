/* Taking short excursions out of a sequence, with a Hampel filter: a value far from the median of
 * its neighbours becomes that median, which leaves steps and slopes as they are. */
#pragma once

#include <glib.h>

/* A new level has to last for this many values, even at the end of a sequence. */
#define SHORTEST_LEVEL 3

/* How many values show what the noise is like at one place. */
#define NEIGHBOURHOOD 30

/* Fills `clean` with the values without their spikes, and `medians` with the running median. Noise
 * is taken to be at least `least_noise`. There must be 2 × SHORTEST_LEVEL values or more. */
void spikes_remove(const double *values, guint count, double least_noise, double *clean,
                   double *medians);
