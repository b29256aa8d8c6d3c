#include "gate/kernels/short_name.h"

#include "util/text.h"

#define LONGEST_READ 2000
#define LONGEST_SHOWN 64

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

char *kernel_short_name(const char *name)
{
    static GRegex *namespace, *patterns[G_N_ELEMENTS(operators)];
    g_autofree char *valid = text_shorten(name, LONGEST_READ);
    g_autofree char *plain =
        g_regex_replace_literal(compiled(&namespace, NAMESPACE), valid, -1, 0, "", 0, NULL);
    for (size_t i = 0; plain && i < G_N_ELEMENTS(operators); i++) {
        g_autoptr(GMatchInfo) match = NULL;
        if (!g_regex_match(compiled(&patterns[i], operators[i]), plain, 0, &match))
            continue;
        g_autofree char *known = g_match_info_expand_references(match, "\\L\\1\\E<\\2>", NULL);
        return text_shorten(known, LONGEST_SHOWN);
    }
    return text_shorten(plain ? plain : valid, LONGEST_SHOWN);
}
