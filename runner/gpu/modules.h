/* What the cubins that a run loaded say about its kernels. */
#pragma once

#include <glib.h>

/* A JIT may compile several variants under one symbol, and this stands for them all. */
typedef struct {
    guint64 code; /* a hash, which ignores line numbers; never 0 */
    guint stack;  /* the most bytes of local memory for a thread */
} KernelCode;

/* From interned symbols to KernelCode, for the files that the tracer left in `folder`. */
GHashTable *modules_read(const char *folder);
