/* A library can hold gigabytes of cubins, of which few differ. So indexing keeps only a digest of
 * each kernel, and a file is read again for the cubins that are to be disassembled. */
#include "runner/explain/kernel_index.h"

#include "gate/causes/sass.h"
#include "runner/artifacts/inventory.h"
#include "runner/explain/tool.h"
#include "runner/gpu/recording.h"
#include "runner/gpu/trace.h"
#include "util/list.h"
#include "util/own.h"
#include "util/text.h"

/* One pass over a file's cubins. */
typedef struct {
    const char *file;
    guint cubin;
    KernelIndex *index;      /* to fill */
    const GPtrArray *wanted; /* or the kernels whose cubins go into `folder` */
    const char *folder;
} Walk;

static void kernel_free(void *data)
{
    g_free(((Kernel *)data)->listing);
    g_free(data);
}

static void add_kernel(KernelIndex *index, const Kernel *kernel)
{
    const CubinKernel *added = &kernel->in_cubin;
    const char *name = kernel_name(added->symbol);
    GPtrArray *namesakes = g_hash_table_lookup(index, name);
    if (!namesakes)
        g_hash_table_insert(index, (char *)name,
                            namesakes = g_ptr_array_new_with_free_func(kernel_free));
    FOR_EACH (const Kernel, known, namesakes) {
        if (known->in_cubin.symbol == added->symbol &&
            known->in_cubin.architecture == added->architecture &&
            digest_equal(known->in_cubin.code, added->code))
            return;
    }
    g_ptr_array_add(namesakes, g_memdup2(kernel, sizeof *kernel));
}

static void index_cubin(Extent cubin, void *data)
{
    Walk *walk = data;
    g_autoptr(GArray) kernels = cubin_kernels(cubin);
    FOR_EACH_VALUE (const CubinKernel, kernel, kernels)
        add_kernel(walk->index, &(Kernel){*kernel, walk->file, walk->cubin});
    walk->cubin++;
}

static bool index_file(KernelIndex *index, const char *path, gint64 deadline, GError **error)
{
    Walk walk = {g_intern_string(path), .index = index};
    if (seconds_until(deadline) < 0)
        return fail(error, "reading the builds takes longer than `profile_timeout`");
    return content_read_file(&(Content){.visit_cubin = index_cubin, .data = &walk}, path, error);
}

KernelIndex *kernel_index_new(SideDir *dir, gint64 deadline, GError **error)
{
    g_autoptr(KernelIndex) index =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(Inventory) jit = inventory_of_jit(dir, NULL, error);
    if (!jit)
        return NULL;
    FOR_EACH_TEXT (name, dir->artifacts) {
        g_autofree char *path = g_canonicalize_filename(name, dir->tree);
        if (!index_file(index, path, deadline, error))
            return NULL;
    }
    FOR_EACH_NODE (node, jit->items) {
        FOR_EACH_TEXT (path, ((Item *)g_tree_node_value(node))->files) {
            if (!index_file(index, path, deadline, error))
                return NULL;
        }
    }
    return g_steal_pointer(&index);
}

static GPtrArray *kernels_in(const GPtrArray *kernels, const char *file, guint cubin)
{
    GPtrArray *found = g_ptr_array_new();
    FOR_EACH (Kernel, kernel, kernels) {
        if (kernel->file == file && kernel->cubin == cubin)
            g_ptr_array_add(found, kernel);
    }
    return found;
}

static char *cubin_path(const char *folder, const char *file, guint cubin)
{
    return g_strdup_printf("%s/%p-%u.cubin", folder, (void *)file, cubin);
}

/* A failure to write shows when nvdisasm misses the file. */
static void extract_cubin(Extent cubin, void *data)
{
    Walk *walk = data;
    g_autoptr(GPtrArray) wanted = kernels_in(walk->wanted, walk->file, walk->cubin);
    g_autofree char *path = cubin_path(walk->folder, walk->file, walk->cubin++);
    if (wanted->len)
        own_write(path, cubin.data, cubin.size, NULL);
}

static bool disassemble_cubin(const SideDir *dir, char *path, const GPtrArray *kernels, bool lines,
                              double timeout, GError **error)
{
    g_autofree char *nvdisasm = tool_find(dir, "nvdisasm");
    if (!nvdisasm)
        return fail(error, "`nvdisasm` is not installed; the CUDA Toolkit has it, and so has "
                           "conda-forge's cuda-nvdisasm");
    g_autoptr(GString) indexes = g_string_new(NULL);
    FOR_EACH (const Kernel, kernel, kernels)
        text_add(indexes, ",", "%u", kernel->in_cubin.index);
    char *argv[] = {nvdisasm, path, "-c", "-ndf", "-fun", indexes->str, lines ? "-gi" : NULL, NULL};
    g_autofree char *listing = tool_run(dir, argv, timeout, error);
    if (!listing)
        return false;
    FOR_EACH (Kernel, kernel, kernels) {
        const char *symbol = kernel->in_cubin.symbol;
        if (!kernel->listing && !(kernel->listing = sass_section(listing, symbol)))
            return fail(error, "`nvdisasm` does not list %s", kernel_name(symbol));
    }
    return true;
}

bool kernels_disassemble(SideDir *dir, const GPtrArray *kernels, bool lines, gint64 deadline,
                         GError **error)
{
    g_autofree char *folder = workspace_scratch(dir->workspace, "cubins", error);
    if (!folder || !side_dir_enter(dir, error))
        return false;
    FOR_EACH (const Kernel, kernel, kernels) {
        if (kernel->listing || seconds_until(deadline) < 0)
            continue;
        g_autofree char *path = cubin_path(folder, kernel->file, kernel->cubin);
        g_autoptr(GPtrArray) together = kernels_in(kernels, kernel->file, kernel->cubin);
        Walk walk = {kernel->file, .wanted = kernels, .folder = folder};
        Content content = {.visit_cubin = extract_cubin, .data = &walk};
        if (!g_file_test(path, G_FILE_TEST_EXISTS) &&
            !content_read_file(&content, kernel->file, error))
            return false;
        if (!disassemble_cubin(dir, path, together, lines, seconds_until(deadline), error))
            return false;
    }
    return true;
}
