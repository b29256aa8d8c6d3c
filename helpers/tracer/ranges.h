/* The ranges that are measured. */
#pragma once

#include "helpers/tracer/tracer.h"

bool ranges_named(void);
bool ranges_match(const char *name);
