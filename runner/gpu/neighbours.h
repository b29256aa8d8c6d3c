/* Which kernels are launched right before and after which, since those are what fusion joins. */
#pragma once

#include "runner/gpu/trace.h"

typedef GHashTable Neighbours;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Neighbours, g_hash_table_unref)

Neighbours *neighbours_find(const Trace *trace);

/* Adds FACT_NEXT and FACT_PREVIOUS for the kernel with this interned name. */
void neighbours_describe(const Neighbours *neighbours, const char *name, Facts *facts);
