#pragma once

#include "gate/model/hardware.h"

/* Fills in all but the GPUs, which are recorded when a benchmark uses them. */
void machine_describe(Hardware *hardware);

/* The compiler and the thread-count variables, as a command with this environment sees them. */
void machine_describe_tools(Hardware *hardware, char *const *env);
