/* How copies share the GPU while they warm up. The caller serialises these. */
#pragma once

#include "helpers/tracer/tracer.h"

/* Whether this process is the one that takes the lock for its command's work outside a turn. */
bool sharing_is_ours(void);

void sharing_begin(bool timing);
void sharing_end(void);
