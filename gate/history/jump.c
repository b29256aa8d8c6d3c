#include "gate/history/jump.h"

#include "gate/verdict/statistics.h"

#include <math.h>

#define LONGEST_JUMP 5 /* points: from one more, it is a level */
#define LEAST_JUMP 0.05

/* How many earlier values show what is usual. */
#define FEWEST_USUAL 2
#define MOST_USUAL 20

/* A jump goes this many times as far as any of those but one, which may be a spike. */
#define TIMES_USUAL 3

/* The median of the values from `start` to before `end`, and how far from it is still usual. */
static double usual_level(const Series *series, guint start, guint end, double *reach)
{
    double values[MOST_USUAL];
    guint count = MIN(end - start, MOST_USUAL);
    for (guint i = 0; i < count; i++)
        values[i] = series_point(series, end - count + i)->value;
    double level = values_median(values, count, NULL);
    for (guint i = 0; i < count; i++)
        values[i] = fabs(values[i] - level);
    values_sort(values, count);
    *reach = TIMES_USUAL * values[count - 2];
    return level;
}

/* Whether the values from `first` on are all beyond `reach` of `level`, and on one side of it. */
static bool stays_beyond(const Series *series, guint first, double level, double reach)
{
    double side = copysign(1, series_point(series, first)->value - level);
    for (guint i = first; i < series->points->len; i++) {
        if ((series_point(series, i)->value - level) * side <= reach)
            return false;
    }
    return true;
}

bool jump_find(const Series *series, guint start, double threshold, Change *jump)
{
    guint count = series->points->len;
    for (guint first = MAX(start + FEWEST_USUAL, count - MIN(count, LONGEST_JUMP)); first < count;
         first++) {
        double reach, before = usual_level(series, start, first, &reach);
        if (!stays_beyond(series, first, before,
                          fmax(reach, fmax(threshold, LEAST_JUMP) * fabs(before))))
            continue;
        double after = series_point(series, count - 1)->value;
        double size = relative_change(before, after);
        *jump =
            (Change){CHANGE_JUMP, first, count - 1, before, after, size, OUTCOME_UNCONFIRMED, size};
        return true;
    }
    return false;
}
