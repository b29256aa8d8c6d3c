#include "report/names.h"

#include "gate/kernels/short_name.h"
#include "gate/verdict/parts.h"
#include "util/list.h"
#include "util/text.h"

size_t names_shared_length(const Metric *whole)
{
    const char *name = metric_shown(whole), *colon = strrchr(name, ':');
    return colon ? (size_t)(colon + 1 - name) : 0;
}

/* A kernel's id is OWNER/KERNEL[/SHAPE]:MEASURE. Gives the length of KERNEL, which may be 0. */
static size_t find_kernel(const Metric *metric, const Metric *whole, const char **start)
{
    const char *id = metric->id, *slash = strchr(id, '/');
    *start = whole ? parts_own_id(metric, whole) : slash ? slash + 1 : id;
    const char *shape = strstr(*start, "/grid="), *end = shape ? shape : metric_measure(metric) - 1;
    return MAX(end - *start, 0);
}

static char *full_name(const Metric *metric, const Metric *whole)
{
    const char *start;
    size_t length = metric->source == SOURCE_KERNEL ? find_kernel(metric, whole, &start) : 0;
    return length ? g_strndup(start, length) : NULL;
}

static char *with_kernel_name(const Metric *metric, const Metric *whole, const char *name)
{
    const char *id = metric->id, *start;
    size_t length = find_kernel(metric, whole, &start);
    int owner = (int)(whole ? names_shared_length(whole) : (size_t)(start - id));
    return g_strdup_printf("%.*s%s%s%s", MAX(owner - 1, 0), whole ? metric_shown(whole) : id,
                           owner ? "/" : "", name, start + length);
}

/* As kernel_short_names, but those that would be the same are numbered. */
static GHashTable *distinct_names(const GPtrArray *kernels)
{
    g_autoptr(GHashTable) short_names = kernel_short_names(kernels);
    g_autoptr(GHashTable) uses = g_hash_table_new(g_str_hash, g_str_equal);
    GHashTable *distinct = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    FOR_EACH (char, full, kernels) {
        if (g_hash_table_contains(distinct, full))
            continue;
        char *name = g_hash_table_lookup(short_names, full);
        guint use = GPOINTER_TO_UINT(g_hash_table_lookup(uses, name)) + 1;
        g_hash_table_insert(uses, name, GUINT_TO_POINTER(use));
        g_hash_table_insert(distinct, full,
                            use > 1 ? g_strdup_printf("%s #%u", name, use) : g_strdup(name));
    }
    return distinct;
}

GHashTable *names_index(const GPtrArray *metrics)
{
    g_autoptr(GHashTable) wholes = parts_index(metrics);
    g_autoptr(GPtrArray) kernels = g_ptr_array_new_with_free_func(g_free);
    FOR_EACH (const Metric, metric, metrics) {
        char *full = full_name(metric, g_hash_table_lookup(wholes, metric));
        if (full)
            g_ptr_array_add(kernels, full);
    }
    g_autoptr(GHashTable) distinct = distinct_names(kernels);
    GHashTable *names = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    FOR_EACH (Metric, metric, metrics) {
        const Metric *whole = g_hash_table_lookup(wholes, metric);
        g_autofree char *full = full_name(metric, whole);
        g_hash_table_insert(
            names, metric,
            full ? with_kernel_name(metric, whole, g_hash_table_lookup(distinct, full))
                 : g_strdup(metric_shown(metric)));
    }
    return names;
}

GHashTable *names_shorten(const GPtrArray *names, guint longest)
{
    GHashTable *shown = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    g_autoptr(GHashTable) cut_from = table_by_text(NULL);
    FOR_EACH (char, name, names) {
        char *cut = text_shorten(name, longest), *other = g_hash_table_lookup(cut_from, cut);
        if (!g_hash_table_contains(shown, name)) {
            g_hash_table_insert(shown, name, g_strdup(other ? name : cut));
            if (other)
                g_hash_table_insert(shown, other, g_strdup(other));
        }
        g_hash_table_insert(cut_from, cut, name);
    }
    return shown;
}
