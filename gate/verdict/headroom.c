#include "gate/verdict/headroom.h"

#include <math.h>

Headroom headroom_bound(const Workload *workload)
{
    Headroom headroom = {LIMIT_COUNT};
    for (Limit limit = 0; limit < LIMIT_COUNT; limit++) {
        if (workload->floors[limit] >= headroom.floor)
            headroom = (Headroom){limit, workload->floors[limit]};
    }
    headroom.saving = workload->share * fmax(0, 1 - headroom.floor / workload->part);
    headroom.speedup = headroom.saving < 1 ? 1 / (1 - headroom.saving) : INFINITY;
    return headroom;
}
