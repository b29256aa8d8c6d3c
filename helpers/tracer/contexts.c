#include "helpers/tracer/contexts.h"

#include "helpers/tracer/libraries.h"

#define MOST_CONTEXTS 256

atomic_bool contexts_blocked;
_Thread_local bool contexts_synchronizing;

static _Atomic(CUcontext) contexts[MOST_CONTEXTS];

void contexts_replace(CUcontext old, CUcontext new)
{
    for (size_t i = 0; i < MOST_CONTEXTS; i++) {
        CUcontext expected = old;
        if (atomic_compare_exchange_strong(&contexts[i], &expected, new))
            return;
    }
}

static void synchronize_each(void)
{
    CUcontext current = NULL;
    api.cuCtxGetCurrent(&current);
    for (size_t i = 0; i < MOST_CONTEXTS; i++) {
        CUcontext context = contexts[i];
        if (context && api.cuCtxSetCurrent(context) == CUDA_SUCCESS)
            api.cuCtxSynchronize();
    }
    api.cuCtxSetCurrent(current);
}

/* The short way fails in a thread that has no context yet. */
void contexts_synchronize(void)
{
    size_t count = 0;
    for (size_t i = 0; i < MOST_CONTEXTS; i++)
        count += contexts[i] != NULL;
    contexts_synchronizing = true;
    if (count > 1 || api.cuCtxSynchronize() != CUDA_SUCCESS)
        synchronize_each();
    contexts_synchronizing = false;
}
