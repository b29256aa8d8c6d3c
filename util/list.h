/* Walking and growing lists and tables. A GPtrArray or a GStrv that is NULL is an empty one. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Declares `Type *item` for each element of a GPtrArray, none of which may be NULL. */
#define FOR_EACH(Type, item, array)                                                                \
    for (Type * item, *item##_at = NULL; (item = list_at(array, GPOINTER_TO_SIZE(item##_at)));     \
         item##_at = GSIZE_TO_POINTER(GPOINTER_TO_SIZE(item##_at) + 1))

/* Declares `const char *item` for each element of a string vector. */
#define FOR_EACH_TEXT(item, strv)                                                                  \
    for (const char *const *item##_at = (const char *const *)(strv), *item;                        \
         item##_at && (item = *item##_at); item##_at++)

/* Declares `Type *item` for each element of a GArray that does not grow meanwhile. */
#define FOR_EACH_VALUE(Type, item, array)                                                          \
    for (Type *item = (Type *)(array)->data; item && item < (Type *)(array)->data + (array)->len;  \
         item++)

/* Declares `GTreeNode *node` for each entry of a GTree, in order. */
#define FOR_EACH_NODE(node, tree)                                                                  \
    for (GTreeNode *node = g_tree_node_first(tree); node; node = g_tree_node_next(node))

/* Declares `void *key` and `void *value` for each entry of a GHashTable, in no order. `key_at` is
 * the iterator, for removing one. */
#define FOR_EACH_ENTRY(key, value, table)                                                          \
    for (void *key, *value, *key##_at = table_walk(&(GHashTableIter){0}, table);                   \
         g_hash_table_iter_next(key##_at, &key, &value);)

static inline GHashTableIter *table_walk(GHashTableIter *at, GHashTable *table)
{
    g_hash_table_iter_init(at, table);
    return at;
}

/* A table that owns its keys, which are texts. `free_value` may be NULL. */
static inline GHashTable *table_by_text(GDestroyNotify free_value)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_value);
}

/* The element, or NULL past the end. */
static inline void *list_at(const GPtrArray *array, size_t index)
{
    return array && index < array->len ? array->pdata[index] : NULL;
}

/* A list that borrows one item. */
GPtrArray *list_of(void *item);

static inline bool strv_empty(char *const *strv)
{
    return !strv || !*strv;
}

bool strv_has(char *const *strv, const char *text);
bool strv_equal(char *const *a, char *const *b);

/* The index of `text` in any case of letters; -1 if it is NULL or not there. */
int strv_find(const char *const *strv, const char *text);

/* Appends a copy. For short lists: a long one wants a GStrvBuilder. */
void strv_add(GStrv *strv, const char *text);
void strv_add_once(GStrv *strv, const char *text);

/* "a, b, c and 4 more", naming at most `most`. */
char *strv_summary(char *const *strv, guint most);

/* Joins an array of strings. */
char *list_join(const GPtrArray *texts, const char *between);

/* The items as a list of lists that borrow them: one for each key, in the order in which the keys
 * first occur. `key_of` gives a new text, or NULL to leave the item out. */
GPtrArray *list_group(const GPtrArray *items, char *(*key_of)(const void *item));

/* -1, 0 or 1 for two numbers, as a sort function gives. */
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

/* Orders an array of strings by their bytes, for qsort or g_ptr_array_sort. */
int list_by_text(const void *a, const void *b);
