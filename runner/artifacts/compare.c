#include "runner/artifacts/compare.h"

#include "runner/artifacts/demangle.h"
#include "util/list.h"

/* A report keeps no more changed functions than this. */
#define MOST_FUNCTIONS 1000

/* One artifact's functions. Only one artifact's are held at a time. */
typedef struct {
    GHashTable *sizes; /* "SYMBOL" or "SYMBOL [DEVICE]" to gint64[SIDE_COUNT] */
    Side side;
} Tally;

static void count_function(const char *symbol, const char *device, guint64 size, void *data)
{
    Tally *tally = data;
    g_autofree char *key = device ? g_strdup_printf("%s [%s]", symbol, device) : g_strdup(symbol);
    gint64 *sizes = g_hash_table_lookup(tally->sizes, key);
    if (!sizes) {
        sizes = g_new0(gint64, SIDE_COUNT);
        g_hash_table_insert(tally->sizes, g_steal_pointer(&key), sizes);
    }
    sizes[tally->side] += MIN(size, G_MAXUINT32);
}

static bool count_functions(Tally *tally, const Inventory *inventory, const char *name,
                            GError **error)
{
    const Item *item = g_tree_lookup(inventory->items, name);
    Content content = {.visit = count_function, .data = tally};
    if (!side_dir_enter(inventory->dir, error))
        return false;
    FOR_EACH_TEXT (path, item ? item->files : NULL) {
        if (!content_read_file(&content, path, error))
            return false;
    }
    return true;
}

static char *function_name(const char *key)
{
    g_autofree char *symbol = g_strndup(key, strcspn(key, " "));
    g_autofree char *name = demangle(symbol);
    g_autofree char *whole = g_strconcat(name, key + strlen(symbol), NULL);
    return g_utf8_make_valid(whole, -1);
}

static bool compare_functions(GPtrArray *functions, const Inventory *const sides[SIDE_COUNT],
                              const char *name, GError **error)
{
    g_autoptr(GHashTable) table = table_by_text(g_free);
    FOR_EACH_SIDE (side) {
        if (!count_functions(&(Tally){table, side}, sides[side], name, error))
            return false;
    }
    FOR_EACH_ENTRY (key, value, table) {
        const gint64 *sizes = value;
        if (sizes[SIDE_BASE] == sizes[SIDE_HEAD])
            continue;
        FunctionChange *change = record_append(functions, &function_change_type);
        change->name = function_name(key);
        change->artifact = g_strdup(name);
        memcpy(change->size, sizes, sizeof change->size);
    }
    return true;
}

static int by_growth(const void *first, const void *second)
{
    const FunctionChange *a = *(FunctionChange *const *)first,
                         *b = *(FunctionChange *const *)second;
    int order = ORDER(llabs(b->size[SIDE_HEAD] - b->size[SIDE_BASE]),
                      llabs(a->size[SIDE_HEAD] - a->size[SIDE_BASE]));
    return order ? order : strcmp(a->name, b->name);
}

/* Repeats are dropped: a constructor has two symbols, and each link to a library is an artifact. */
static GPtrArray *largest_functions(GPtrArray *functions)
{
    g_ptr_array_sort(functions, by_growth);
    GPtrArray *largest = record_list_new();
    const FunctionChange *last = NULL;
    FOR_EACH (const FunctionChange, change, functions) {
        bool repeated = last && g_str_equal(last->name, change->name) &&
                        memcmp(last->size, change->size, sizeof change->size) == 0;
        if (!repeated && largest->len < MOST_FUNCTIONS)
            g_ptr_array_add(largest, record_copy(change));
        last = change;
    }
    return largest;
}

static bool compare_item(Artifacts *artifacts, const Inventory *const sides[SIDE_COUNT],
                         const char *name, GError **error)
{
    static const Item absent;
    const Item *items[SIDE_COUNT];
    Artifact *artifact = record_append(artifacts->files, &artifact_type);
    artifact->path = g_strdup(name);
    artifact->jit = sides[SIDE_HEAD]->jit;
    FOR_EACH_SIDE (side) {
        const Item *item = g_tree_lookup(sides[side]->items, name);
        items[side] = item ? item : &absent;
        artifact->hash[side] = item ? parts_hash(item->parts) : NULL;
        artifact->size[side] = items[side]->size;
    }
    /* Head takes over base's autotuning decisions, so where base compiled several candidates, head
     * compiles only the winner. That is no difference. */
    if (artifact->jit && item_holds(items[SIDE_BASE], items[SIDE_HEAD]))
        return true;
    for (Part part = 0; part < PART_COUNT; part++) {
        if (!digest_equal(items[SIDE_BASE]->parts[part], items[SIDE_HEAD]->parts[part]))
            strv_add(&artifact->differs, part_names[part]);
    }
    if (strv_empty(artifact->differs))
        return true;
    artifacts->status = ARTIFACTS_DIFFER;
    return compare_functions(artifacts->functions, sides, name, error);
}

bool artifacts_compare(Artifacts *artifacts, const Inventory *base, const Inventory *head,
                       GError **error)
{
    const Inventory *const sides[] = {base, head};
    FOR_EACH_NODE (node, head->items) {
        if (!compare_item(artifacts, sides, g_tree_node_key(node), error))
            return false;
    }
    FOR_EACH_NODE (node, base->items) {
        const char *name = g_tree_node_key(node);
        if (!g_tree_lookup(head->items, name) && !compare_item(artifacts, sides, name, error))
            return false;
    }
    g_autoptr(GPtrArray) all = artifacts->functions;
    artifacts->functions = largest_functions(all);
    return true;
}
