#pragma once

#include "gate/verdict/headroom.h"
#include "util/json.h"

typedef struct {
    Workload workload;
    const char *metric; /* NULL for plain numbers */
    const char *whole;  /* what the share is of: "the total" */
    /* For LIMIT_BANDWIDTH and LIMIT_COMPUTE: how much is done, how fast it can be, and who says. */
    double amounts[LIMIT_COUNT], rates[LIMIT_COUNT];
    const char *origins[LIMIT_COUNT];
} HeadroomReport;

char *headroom_text(const HeadroomReport *report);
cJSON *headroom_json(const HeadroomReport *report);
