/* What this machine is and has. Nothing here fails: what cannot be read is left out. */
#pragma once

#include "gate/model/hardware.h"

/* Fills in all but the GPUs, which are recorded when a benchmark uses them. */
void machine_describe(Hardware *hardware);

/* The compiler and the thread-count variables, as a command with this environment sees them. */
void machine_describe_tools(Hardware *hardware, char *const *env);

/* How many more bytes programs can take without swapping, or passing our control group's limit. */
double memory_available(void);
