#include "report/sparkline.h"

#include "gate/verdict/statistics.h"

#include <math.h>

#define LEAST_SPAN 0.05

char *sparkline(const double *values, guint count, guint width)
{
    static const char *const blocks[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    width = MIN(width, count);
    g_autofree double *shown = g_new(double, width);
    double low = INFINITY, high = -INFINITY;
    for (size_t i = 0; i < width; i++) {
        size_t start = i * count / width, end = (i + 1) * count / width;
        shown[i] = values_median(values + start, end - start, NULL);
        low = fmin(low, shown[i]);
        high = fmax(high, shown[i]);
    }
    double span = fmax(high - low, LEAST_SPAN * fmax(fabs(low), fabs(high)));
    GString *line = g_string_new(NULL);
    for (size_t i = 0; i < width; i++) {
        double height = fmax((shown[i] - low) / span, 0); /* fmax turns 0/0 into 0 */
        g_string_append(line, blocks[lround(height * (G_N_ELEMENTS(blocks) - 1))]);
    }
    return g_string_free(line, FALSE);
}
