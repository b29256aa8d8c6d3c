/* The process's CUDA contexts, and waiting for their work. */
#pragma once

#include "helpers/tracer/tracer.h"

#include <stdatomic.h>

/* A kernel is waiting for the host, so the host must not wait for the GPU. */
extern atomic_bool contexts_blocked;

/* The thread is in contexts_synchronize, whose calls are not the program's. */
extern _Thread_local bool contexts_synchronizing;

/* NULL stands for none, so this adds or removes one. */
void contexts_replace(CUcontext old, CUcontext new);

void contexts_synchronize(void);
