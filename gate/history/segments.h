/* A sequence as a few segments, each flat or straight.
 *
 * The cuts minimise the squared error plus a price for each, by PELT (Killick, Fearnhead and
 * Eckley, 2012). Each value's error is in units of the noise around it, so a noisy past hides
 * nothing in a quiet present.
 *
 * Noise may also wander: each error is like the one before, which looks like a change of level. So
 * the price is raised by as much as the fit's errors wander, and the fit is made again, until the
 * price stops rising. It has a ceiling, since a shift that dwarfs the noise always matters. */
#pragma once

#include <glib.h>

typedef struct {
    guint start, end; /* `end` is one past it */
    double level;     /* at `start` */
    double slope;     /* for each value; 0 for a flat segment */
    double scatter;   /* the standard deviation of the values around it */
} Segment;

/* An array of Segment that covers the values, of which there are SHORTEST_LEVEL or more. Noise is
 * taken to be at least `least_noise`, which is above zero. */
GArray *segments_fit(const double *values, guint count, double least_noise);

static inline double segment_at(const Segment *segment, guint index)
{
    return segment->level + segment->slope * (index - segment->start);
}
