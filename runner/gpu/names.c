#include "runner/artifacts/demangle.h"
#include "runner/gpu/recording.h"
#include "util/text.h"

#include <stdlib.h>

/* nvcc makes what is local to a file unique by a hash of its path and content. The demangler hides
 * that in an anonymous namespace, but not in these. */
#define FILE_HASH "_INTERNAL_[0-9a-f]{8}_\\w+::|\\d*_GLOBAL__N__[0-9a-f]{8}"
#define STATIC_PREFIX "__nv_static_"

/* The prefix is followed by a length, and a file's hash of that length between underscores. */
static const char *without_static_prefix(const char *symbol)
{
    if (!g_str_has_prefix(symbol, STATIC_PREFIX))
        return symbol;
    char *rest;
    size_t length = strtoul(symbol + strlen(STATIC_PREFIX), &rest, 10);
    return strlen(rest) > 2 && length < strlen(rest) - 2 ? rest + length + 2 : symbol;
}

static void cut_parameters(char *name)
{
    int depth = 0;
    for (char *at = strchr(name, '\0'); at-- > name && (depth || *at == ')');) {
        depth += (*at == ')') - (*at == '(');
        if (depth == 0) {
            *at = '\0';
            return;
        }
    }
}

const char *kernel_name(const char *symbol)
{
    g_autofree char *full = demangle(without_static_prefix(symbol));
    g_autofree char *text = text_decode(full, strlen(full));
    cut_parameters(text);
    g_auto(GStrv) parts =
        g_regex_split_simple("^void |\\(anonymous namespace\\)::|" FILE_HASH, text, 0, 0);
    g_autofree char *name = g_strjoinv("", parts);
    return g_intern_string(*name ? name : "unnamed");
}
