#include "gate/history/segments.h"

#include <math.h>

#define SHORTEST_SLOPE 8
#define SLOPE_PENALTY 1.0 /* of a piece's */

/* Where nothing changes PELT prunes nothing, and is quadratic. So only this many places are kept in
 * mind as the start of the last piece: the latest, and the most promising of the others. */
#define MOST_STARTS 96
#define LATEST_STARTS 32

/* What is known of the values before an index. */
typedef struct {
    double sum, moment; /* of value, and of value × index */
    double cost;        /* of their best description, less their sum of squares */
    Segment last;       /* that description's last piece */
} Prefix;

/* Fits one piece, and gives how much of the sum of squares it explains, after its slope's price. */
static inline double fit(const Prefix *prefixes, Segment *piece, double penalty)
{
    const Prefix *from = &prefixes[piece->start], *to = &prefixes[piece->end];
    double length = piece->end - piece->start, sum = to->sum - from->sum;
    double tilt = to->moment - from->moment - sum * (piece->start + (length - 1) / 2);
    double mean = sum / length;
    double slope = length < SHORTEST_SLOPE ? 0 : 12 * tilt / (length * (length * length - 1));
    double gain = slope * tilt - SLOPE_PENALTY * penalty;
    piece->slope = gain > 0 ? slope : 0;
    piece->level = mean - piece->slope * (length - 1) / 2;
    return mean * sum + (gain > 0 ? gain : 0);
}

/* Describes the values before `end`, and gives the number of starts that are still worth trying. */
static guint extend(Prefix *prefixes, guint end, guint *starts, guint count, double penalty)
{
    double costs[MOST_STARTS];
    Prefix *best = &prefixes[end];
    best->cost = INFINITY;
    guint worst = 0;
    for (guint i = 0; i < count; i++) {
        Segment piece = {starts[i], end};
        costs[i] = prefixes[piece.start].cost + penalty - fit(prefixes, &piece, penalty);
        if (costs[i] < best->cost) {
            best->cost = costs[i];
            best->last = piece;
        }
        if (i + LATEST_STARTS < count && costs[i] > costs[worst])
            worst = i;
    }
    if (count == MOST_STARTS)
        costs[worst] = INFINITY;
    guint kept = 0;
    for (guint i = 0; i < count; i++) {
        if (costs[i] <= best->cost + (1 + SLOPE_PENALTY) * penalty)
            starts[kept++] = starts[i];
    }
    return kept;
}

GArray *segments_fit(const double *values, guint count, double penalty)
{
    g_autofree Prefix *prefixes = g_new0(Prefix, count + 1);
    guint starts[MOST_STARTS], start_count = 0;
    for (guint i = 0; i < count; i++) {
        prefixes[i + 1].sum = prefixes[i].sum + values[i];
        prefixes[i + 1].moment = prefixes[i].moment + values[i] * i;
        starts[start_count] = i;
        start_count = extend(prefixes, i + 1, starts, start_count + 1, penalty);
    }
    GArray *segments = g_array_new(FALSE, FALSE, sizeof(Segment));
    for (guint end = count; end > 0; end = prefixes[end].last.start)
        g_array_prepend_val(segments, prefixes[end].last);
    return segments;
}
