#include "runner/artifacts/inventory.h"

#include "runner/process/cancel.h"
#include "util/file.h"
#include "util/list.h"
#include "util/text.h"

static char *const jit_caches[] = {
    "triton", "torch-extensions", "inductor", "flashinfer", "cuda", "cupy", "numba", NULL,
};

/* What a JIT keeps beside its code: sources, intermediate forms, locks and indexes. These change
 * with a comment, or with the time. Triton's own driver module differs each time it is compiled. */
static char *const bookkeeping[] = {
    "*.json",
    "*lock",
    "*.log",
    "*.ninja",
    ".ninja_*",
    "*.d",
    "index",
    "*.nbi",
    "*.ttir",
    "*.ttgir",
    "*.llir",
    "*.source",
    "*.py",
    "*.c",
    "*.cc",
    "*.cpp",
    "*.cu",
    "*.h",
    "*.cuh",
    "*.inc",
    "*.txt",
    "*.best_config",
    "*/fxgraph/*",
    "*/aotautograd/*",
    "triton/*/cuda_utils.*",
    NULL,
};

typedef struct {
    Inventory *inventory;
    const Stamps *stamps;
    const char *root; /* what the walk's root is called */
    GRegex *key;      /* for a JIT cache: matches a hash in a file's name */
    gint64 size;
    guint count;
} Scan;

static void item_free(void *data)
{
    Item *item = data;
    g_strfreev(item->files);
    g_strfreev(item->hashes);
    g_free(item);
}

static int by_name(const void *a, const void *b, void *unused G_GNUC_UNUSED)
{
    return strcmp(a, b);
}

static Inventory *inventory_new(SideDir *dir, bool jit)
{
    Inventory *inventory = g_new(Inventory, 1);
    *inventory = (Inventory){dir, jit, g_tree_new_full(by_name, NULL, g_free, item_free),
                             g_tree_new_full(by_name, NULL, g_free, NULL)};
    return inventory;
}

void inventory_free(Inventory *inventory)
{
    g_tree_unref(inventory->items);
    g_tree_unref(inventory->matches);
    g_free(inventory);
}

GStrv inventory_names(const Inventory *inventory)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    FOR_EACH_NODE (node, inventory->items)
        g_strv_builder_add(names, g_tree_node_key(node));
    return g_strv_builder_end(names);
}

bool item_holds(const Item *whole, const Item *part)
{
    FOR_EACH_TEXT (hash, part->hashes) {
        if (!whole || !strv_has(whole->hashes, hash))
            return false;
    }
    return part->hashes;
}

bool inventory_holds(const Inventory *whole, const Inventory *part)
{
    FOR_EACH_NODE (node, part->items) {
        if (!item_holds(g_tree_lookup(whole->items, g_tree_node_key(node)),
                        g_tree_node_value(node)))
            return false;
    }
    return true;
}

bool inventory_has_machine_code(const Inventory *inventory)
{
    FOR_EACH_NODE (node, inventory->items) {
        const Item *item = g_tree_node_value(node);
        if (!digest_equal(item->parts[PART_HOST], (Digest){0}) ||
            !digest_equal(item->parts[PART_DEVICE], (Digest){0}))
            return true;
    }
    return false;
}

/* A link counts as the file that it leads to. Anything but a regular file is passed over, and so is
 * Python's bytecode, which holds the modification time of its source. */
static bool take_file(Scan *scan, const char *path, const char *name, GError **error)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || strstr(name, "__pycache__/"))
        return true;
    scan->size += status.st_size;
    scan->count++;

    Item *item = g_tree_lookup(scan->inventory->items, name);
    if (item && !scan->inventory->jit)
        return true; /* two globs name it */
    if (!item) {
        item = g_new0(Item, 1);
        g_tree_insert(scan->inventory->items, g_strdup(name), item);
    }
    strv_add(&item->files, path);
    item->size += status.st_size;
    Digest parts[PART_COUNT] = {0};
    if (!content_read_file(&(Content){.parts = parts, .stamps = scan->stamps}, path, error))
        return fail_within(error, "%s: artifact %s: ", scan->inventory->dir->name, name);
    for (Part part = 0; part < PART_COUNT; part++)
        digest_add(&item->parts[part], parts[part]);
    g_autofree char *hash = parts_hash(parts);
    strv_add(&item->hashes, hash);
    return cancel_check(error);
}

static bool visit_built(const char *path, const char *relative,
                        const struct stat *status G_GNUC_UNUSED, void *data, GError **error)
{
    Scan *scan = data;
    g_autofree char *name = g_build_filename(scan->root, relative, NULL);
    return take_file(scan, path, name, error);
}

static bool take_match(Scan *scan, const char *match, GError **error)
{
    const char *tree = scan->inventory->dir->tree;
    g_autofree char *path = g_canonicalize_filename(match, tree);
    const char *below = path_below(tree, path);
    scan->root = below && *below ? below : match;
    scan->size = 0;
    g_autofree char *root =
        g_strconcat(path, g_file_test(path, G_FILE_TEST_IS_DIR) ? "/" : "", NULL);
    if (!file_walk(root, visit_built, scan, error))
        return false;
    g_tree_insert(scan->inventory->matches, g_strdup(scan->root), GSIZE_TO_POINTER(scan->size));
    return true;
}

static bool take_glob(Scan *scan, const char *glob, bool required, GError **error)
{
    const SideDir *dir = scan->inventory->dir;
    g_auto(GStrv) matches = file_glob(dir->tree, glob);
    FOR_EACH_TEXT (match, matches) {
        if (!take_match(scan, match, error))
            return false;
    }
    return scan->count || !required ||
           fail(error,
                "%s: the artifact `%s` matches no file after the build; paths in `artifacts:` "
                "start at the root of the repository",
                dir->name, glob);
}

Inventory *inventory_of_build(SideDir *dir, char *const *required, char *const *optional,
                              const Stamps *stamps, GError **error)
{
    if (!side_dir_enter(dir, error))
        return NULL;
    g_autoptr(Inventory) inventory = inventory_new(dir, false);
    FOR_EACH_TEXT (glob, required) {
        if (!take_glob(&(Scan){inventory, stamps}, glob, true, error))
            return NULL;
    }
    FOR_EACH_TEXT (glob, optional) {
        if (!take_glob(&(Scan){inventory, stamps}, glob, false, error))
            return NULL;
    }
    return g_steal_pointer(&inventory);
}

/* A JIT stores code under a hash of its source, so even a new comment changes the path. An item's
 * name leaves out the folders and hashes, so that it is the same on both sides. */
static bool visit_compiled(const char *path, const char *relative,
                           const struct stat *status G_GNUC_UNUSED, void *data, GError **error)
{
    Scan *scan = data;
    g_autofree char *cache = g_strndup(relative, strcspn(relative, "/"));
    if (!strv_has(jit_caches, cache) || path_matches(bookkeeping, relative))
        return true;
    g_autofree char *file = g_path_get_basename(relative);
    g_autofree char *plain = g_regex_replace_literal(scan->key, file, -1, 0, "*", 0, NULL);
    g_autofree char *name = g_build_filename(cache, plain, NULL);
    return take_file(scan, path, name, error);
}

Inventory *inventory_of_jit(SideDir *dir, const Stamps *stamps, GError **error)
{
    if (!side_dir_enter(dir, error))
        return NULL;
    g_autoptr(Inventory) inventory = inventory_new(dir, true);
    g_autoptr(GRegex) key = g_regex_new("[[:alnum:]]{32,}|[[:xdigit:]]{12,}", G_REGEX_RAW, 0, NULL);
    Scan scan = {inventory, stamps, .key = key};
    return file_walk(dir->cache, visit_compiled, &scan, error) ? g_steal_pointer(&inventory) : NULL;
}
