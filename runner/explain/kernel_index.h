/* Every kernel in one side's artifacts and JIT caches. A name may stand for several: one for each
 * architecture, overload, and set of constants that a JIT compiled it with. */
#pragma once

#include "runner/artifacts/cubin.h"
#include "runner/workspace/workspace.h"

typedef struct {
    CubinKernel in_cubin;
    const char *file; /* interned */
    guint cubin;      /* which of the file's cubins it is in */
    char *listing;    /* as from sass_section, once it is disassembled */
} Kernel;

typedef GHashTable KernelIndex; /* by kernel_name: a list of Kernel, no two of them alike */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(KernelIndex, g_hash_table_unref)

/* Both of these enter the side dir. `deadline` is on g_get_monotonic_time's clock. */
KernelIndex *kernel_index_new(SideDir *dir, gint64 deadline, GError **error);

/* Sets the listings of a list of Kernel, from its start for as long as the time lasts. With
 * `lines`, they say which source each instruction is from, which can make them many times as long.
 */
bool kernels_disassemble(SideDir *dir, const GPtrArray *kernels, bool lines, gint64 deadline,
                         GError **error);
