/* A sequence as a few segments, each flat or straight.
 *
 * It is first cut every few values. Then the weakest cuts are taken out, and their neighbours move
 * to where they fit best, until every cut that is left is worth its price. One test decides: the
 * likelihood of two segments against that of one, on the values around the cut alone. So a cut is
 * judged by the noise where it is, and not by the noise of another time.
 *
 * Noise may wander, so it is modelled as autoregressive: each value keeps a share of the last one's
 * error. That share is capped, since what lasts for a good part of the sequence is not noise. */
#pragma once

#include <glib.h>

typedef struct {
    guint start, end; /* `end` is one past it */
    double level;     /* at `start` */
    double slope;     /* for each value; 0 for a flat segment */
    double scatter;   /* the standard deviation of the values around it */
} Segment;

/* An array of Segment that covers the values. Noise is taken to be at least `least_noise`, which is
 * above zero. */
GArray *segments_fit(const double *values, guint count, double least_noise);

static inline double segment_at(const Segment *segment, guint index)
{
    return segment->level + segment->slope * (index - segment->start);
}
