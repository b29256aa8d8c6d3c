#include "report/names.h"

#include "gate/kernels/short_name.h"
#include "gate/verdict/parts.h"
#include "util/list.h"

typedef struct {
    GHashTable *given; /* from a kernel's full name to its short one */
    GHashTable *uses;  /* from a short name to how many kernels have it */
} Kernels;

static const char *distinct_name(Kernels *kernels, const char *full)
{
    char *name = g_hash_table_lookup(kernels->given, full);
    if (name)
        return name;
    char *plain = kernel_short_name(full);
    guint uses = GPOINTER_TO_UINT(g_hash_table_lookup(kernels->uses, plain)) + 1;
    name = uses > 1 ? g_strdup_printf("%s #%u", plain, uses) : g_strdup(plain);
    g_hash_table_insert(kernels->uses, plain, GUINT_TO_POINTER(uses));
    g_hash_table_insert(kernels->given, g_strdup(full), name);
    return name;
}

size_t names_shared_length(const Metric *whole)
{
    const char *name = metric_shown(whole), *colon = strrchr(name, ':');
    return colon ? (size_t)(colon + 1 - name) : 0;
}

/* A kernel's id is OWNER/KERNEL[/SHAPE]:MEASURE. */
static char *name_of_kernel(Kernels *kernels, const Metric *metric, const Metric *whole)
{
    const char *id = metric->id, *slash = strchr(id, '/');
    const char *start = whole ? id + (metric_measure(whole) - whole->id) : slash ? slash + 1 : id;
    const char *shape = strstr(start, "/grid="), *end = shape ? shape : metric_measure(metric) - 1;
    if (end <= start)
        return g_strdup(metric_shown(metric));
    g_autofree char *full = g_strndup(start, end - start);
    int owner = (int)(whole ? names_shared_length(whole) : (size_t)(start - id));
    return g_strdup_printf("%.*s%s%s%s", MAX(owner - 1, 0), whole ? metric_shown(whole) : id,
                           owner ? "/" : "", distinct_name(kernels, full), end);
}

GHashTable *names_index(const GPtrArray *metrics)
{
    g_autoptr(GHashTable) wholes = parts_index(metrics);
    g_autoptr(GHashTable) given = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GHashTable) uses = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Kernels kernels = {given, uses};
    GHashTable *names = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    FOR_EACH (Metric, metric, metrics) {
        char *name = metric->source == SOURCE_KERNEL
                         ? name_of_kernel(&kernels, metric, g_hash_table_lookup(wholes, metric))
                         : g_strdup(metric_shown(metric));
        g_hash_table_insert(names, metric, name);
    }
    return names;
}
