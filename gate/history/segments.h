/* The best description of a sequence as pieces that are flat or straight, by PELT: Killick,
 * Fearnhead and Eckley, "Optimal detection of changepoints with a linear computational cost", 2012.
 *
 * It minimises the squared error plus a penalty for each piece and each slope. Straight pieces are
 * what tells a drift from a staircase. */
#pragma once

#include <glib.h>

typedef struct {
    guint start, end; /* `end` is one past it */
    double level;     /* at `start` */
    double slope;     /* for each point; 0 for a flat piece */
} Segment;

/* An array of Segment that covers the values. `penalty` is in their unit, squared. */
GArray *segments_fit(const double *values, guint count, double penalty);

static inline double segment_at(const Segment *segment, guint index)
{
    return segment->level + segment->slope * (index - segment->start);
}
