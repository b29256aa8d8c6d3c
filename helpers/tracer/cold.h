/* Evicting L2. */
#pragma once

#include "helpers/tracer/tracer.h"

/* What the evicting memset writes, by which its record is known. */
#define COLD_PATTERN 0x6e674c32U

bool cold_wanted(void);
void cold_pass_begins(void);
void cold_before_launch(CUstream stream);

/* Either fails without a context, or without room. Only the second makes that a fault. */
bool cold_try_evict(CUstream stream);
bool cold_evict(CUstream stream);
