#include "runner/gpu/shapes.h"

#include "runner/artifacts/digest.h"
#include "runner/gpu/modules.h"

char *shape_dimensions(const guint32 size[3])
{
    return size[2] > 1   ? g_strdup_printf("%ux%ux%u", size[0], size[1], size[2])
           : size[1] > 1 ? g_strdup_printf("%ux%u", size[0], size[1])
                         : g_strdup_printf("%u", size[0]);
}

static const KernelCode *code_of(const Shape *shape, GHashTable *code)
{
    return code ? g_hash_table_lookup(code, shape->symbol) : NULL;
}

Launches shape_describe(const Shape *shape, GHashTable *code, Facts *facts)
{
    if (!shape_is_kernel(shape))
        return (Launches){shape->name, .transfer = true, .flush = shape->flushes};
    const KernelCode *known = code_of(shape, code);
    g_autofree char *grid = shape_dimensions(shape->grid), *block = shape_dimensions(shape->block);
    facts_printf(facts, "registers", "%u", shape->registers);
    if (known)
        facts_printf(facts, "local memory", "%u B", known->stack);
    facts_printf(facts, "shared memory", "%u B", shape->shared);
    facts_set(facts, "grid", grid);
    facts_set(facts, "block", block);
    return (Launches){shape->name, .flush = shape->flushes, .symbol = shape->symbol,
                      .code = known ? known->code : 0};
}

guint64 shapes_digest(const GArray *work, guint first, bool counted, GHashTable *code)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    guint64 sum = 0;
    for (guint i = first; i < work->len; i++) {
        const Shape *shape = g_array_index(work, Work, i).shape;
        const KernelCode *known = code_of(shape, code);
        if (shape_is_kernel(shape) && !known)
            return 0;
        if (!counted && !g_hash_table_add(seen, (Shape *)shape))
            continue;
        guint32 launch[] = {shape->grid[0],  shape->grid[1],  shape->grid[2], shape->block[0],
                            shape->block[1], shape->block[2], shape->shared};
        guint64 seed = digest_text(shape->name, known ? known->code : 0).low;
        sum += digest_bytes((Extent){(char *)launch, sizeof launch}, NULL, seed).low;
    }
    return sum;
}
