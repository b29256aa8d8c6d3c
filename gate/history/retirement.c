#include "gate/history/retirement.h"

/* One run is proof. An import does not say what it left out, so it takes this many of those. */
#define FEWEST_IMPORTS 3

bool series_has_ended(const Series *series, const Occasion *occasions, guint count)
{
    guint next = 0, missed = 0, longest_gap = 0;
    bool by_run = false;
    for (guint i = 0; i < count; i++) {
        gint64 position = occasions[i].position;
        for (; next < series->points->len && series_point(series, next)->position <= position;
             next++) {
            longest_gap = next ? MAX(longest_gap, missed) : 0;
            missed = 0;
            by_run = false;
        }
        if (next && series_point(series, next - 1)->position < position) {
            missed++;
            by_run |= !occasions[i].imported;
        }
    }
    return next == series->points->len && missed > 2 * longest_gap &&
           (by_run || missed >= FEWEST_IMPORTS);
}
