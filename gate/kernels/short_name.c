#include "gate/kernels/short_name.h"

#include "util/list.h"
#include "util/text.h"

#define LONGEST_READ 2000
#define LONGEST_SHOWN 64

/* Names that share their first SHARED_START bytes are told apart by the words that differ, each
 * after CONTEXT others. No word is added beyond LONGEST_CONTRAST bytes. */
#define SHARED_START 32
#define CONTEXT 2
#define LONGEST_CONTRAST 120

#define NAMESPACE "(?:\\b\\w+|\\(anonymous namespace\\))::"

/* PyTorch has a few generic kernels, which get their operator as a template's argument. */
#define GENERIC "^\\w*(?:elementwise_kernel|reduce_kernel)\\w*<"
#define TYPE "([\\w ]+)"

/* Each captures the operator, and then the type that it works on. The first to match is taken. */
static const char *const operators[] = {
    GENERIC ".*\\bCUDAFunctor\\w*?_(\\w+)<" TYPE,
    GENERIC ".*\\b(?!Binary|[AB]Unary)(\\w+?)(?:Functor|_functor|Ops)<" TYPE,
    GENERIC ".*\\b(?:launch_)?(\\w+?)(?:CUDA|Kernel|Impl|_kernel|_cuda|_impl)*"
            "\\(TensorIterator.*?lambda\\(" TYPE,
};

/* A report may name thousands of kernels, so each pattern is compiled once. */
static const GRegex *compiled(GRegex **regex, const char *pattern)
{
    if (g_once_init_enter(regex))
        g_once_init_leave(regex, g_regex_new(pattern, 0, 0, NULL));
    return *regex;
}

static char *plain_name(const char *name)
{
    static GRegex *namespace, *patterns[G_N_ELEMENTS(operators)];
    g_autofree char *valid = text_shorten(name, LONGEST_READ);
    g_autofree char *plain =
        g_regex_replace_literal(compiled(&namespace, NAMESPACE), valid, -1, 0, "", 0, NULL);
    for (size_t i = 0; plain && i < G_N_ELEMENTS(operators); i++) {
        g_autoptr(GMatchInfo) match = regex_search(compiled(&patterns[i], operators[i]), plain);
        if (g_match_info_matches(match))
            return g_match_info_expand_references(match, "\\L\\1\\E<\\2>", NULL);
    }
    return g_strdup(plain ? plain : valid);
}

/* A name that is too long to show whole. */
typedef struct {
    const char *full;
    char *plain;
    GPtrArray *words; /* of `plain`, each with what ends it */
} LongName;

/* A word is a template's argument or, in a name with no list of those, ends at an underscore. */
static LongName *long_name_new(const char *full, const char *plain)
{
    LongName *name = g_new(LongName, 1);
    *name = (LongName){full, g_strdup(plain), g_ptr_array_new_with_free_func(g_free)};
    const char *ends = strstr(plain, ", ") ? "<,/" : "<_/";
    for (const char *word = plain, *next; *word; word = next) {
        next = word + strcspn(word, ends);
        next += *next ? 1 + strspn(next + 1, " ") : 0;
        g_ptr_array_add(name->words, g_strndup(word, next - word));
    }
    return name;
}

static void long_name_free(void *data)
{
    LongName *name = data;
    g_free(name->plain);
    g_ptr_array_unref(name->words);
    g_free(name);
}

static char *start_of(const void *name)
{
    return g_strndup(((const LongName *)name)->plain, SHARED_START);
}

/* Marks the words in which the names differ, with their context. False if there are none. A name
 * has at most LONGEST_READ characters, and so no more words. */
static bool mark_differences(const GPtrArray *alike, bool marked[LONGEST_READ])
{
    const LongName *first = alike->pdata[0];
    bool any = false;
    FOR_EACH (const LongName, name, alike) {
        for (guint i = 0; i < name->words->len; i++) {
            if (g_strcmp0(name->words->pdata[i], list_at(first->words, i)) == 0)
                continue;
            any = true;
            for (guint near = i - MIN(i, CONTEXT); near <= i; near++)
                marked[near] = true;
        }
    }
    return any;
}

/* Its start and the marked words, with an ellipsis for each run of others. */
static char *contrast(const LongName *name, const bool marked[LONGEST_READ])
{
    g_autoptr(GString) text = g_string_new(NULL);
    bool skipping = false;
    for (guint i = 0; i < name->words->len; i++) {
        bool kept = text->len < SHARED_START || (marked[i] && text->len < LONGEST_CONTRAST);
        g_string_append(text, kept ? name->words->pdata[i] : skipping ? "" : "…");
        skipping = !kept;
    }
    if (skipping && g_str_has_suffix(name->plain, ">"))
        g_string_append_c(text, '>');
    return text_shorten(text->str, 2 * LONGEST_CONTRAST);
}

GHashTable *kernel_short_names(const GPtrArray *names)
{
    GHashTable *shortened = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    g_autoptr(GPtrArray) long_names = g_ptr_array_new_with_free_func(long_name_free);
    FOR_EACH (char, full, names) {
        if (g_hash_table_contains(shortened, full))
            continue;
        g_autofree char *plain = plain_name(full);
        g_hash_table_insert(shortened, full, text_shorten(plain, LONGEST_SHOWN));
        if (g_utf8_strlen(plain, -1) > LONGEST_SHOWN)
            g_ptr_array_add(long_names, long_name_new(full, plain));
    }
    g_autoptr(GPtrArray) groups = list_group(long_names, start_of);
    FOR_EACH (const GPtrArray, alike, groups) {
        bool marked[LONGEST_READ] = {0};
        if (!mark_differences(alike, marked))
            continue;
        FOR_EACH (const LongName, name, alike)
            g_hash_table_insert(shortened, (char *)name->full, contrast(name, marked));
    }
    return shortened;
}
