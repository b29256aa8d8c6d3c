#pragma once

#include "gate/hardware.h"

/* Fills in all but the GPUs, which are recorded when a benchmark uses them. */
void machine_describe(Hardware *hardware);

/* Notes the thread-count variables that are set in `env`. */
void machine_note_threads(Hardware *hardware, char *const *env);

/* The first line that the C compiler of `env` says of its version, or NULL. */
char *machine_compiler(char *const *env);
