/* Whether a series is still measured.
 *
 * An *occasion* is a commit at which everything of the series' gate and machine should have been
 * measured: the head of a run that took every benchmark and had no error, or a commit that was
 * imported. A series is retired once it has missed more than twice as many occasions as it ever did
 * between two of its points, so one that is measured only nightly is not. */
#pragma once

#include "gate/history/series.h"

typedef struct {
    gint64 position;
    bool imported;
} Occasion;

/* `occasions` are in commit order, one for each commit. */
bool series_has_ended(const Series *series, const Occasion *occasions, guint count);
