/* The driver's callbacks. */
#pragma once

#include "helpers/tracer/tracer.h"

bool calls_start(void);
void calls_range_opened(void);
