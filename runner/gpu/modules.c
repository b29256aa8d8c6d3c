#include "runner/gpu/modules.h"

#include "runner/artifacts/cubin.h"
#include "runner/gpu/trace.h"
#include "util/file.h"

static bool add_module(const char *path, const char *relative G_GNUC_UNUSED,
                       const struct stat *status G_GNUC_UNUSED, void *known,
                       GError **error G_GNUC_UNUSED)
{
    Extent bytes;
    g_autoptr(GMappedFile) file = extent_map(path, &bytes, NULL);
    g_autoptr(GArray) kernels = file ? cubin_kernels(bytes) : g_array_new(FALSE, FALSE, 1);
    FOR_EACH_VALUE (const CubinKernel, kernel, kernels) {
        KernelCode *all = g_hash_table_lookup(known, kernel->symbol);
        if (!all)
            g_hash_table_insert(known, (char *)kernel->symbol, all = g_new0(KernelCode, 1));
        all->code = (all->code & ~G_GUINT64_CONSTANT(1)) + (kernel->code.low | 1);
        all->stack = MAX(all->stack, kernel->stack);
    }
    return true;
}

GHashTable *modules_read(const char *folder)
{
    GHashTable *known = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    file_walk(folder, add_module, known, NULL);
    return known;
}
